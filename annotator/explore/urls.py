from django.urls import include, path

from annotator.explore import my_annotations, unmatched
from annotator.explore.downloads import explore_figure, explore_lines, explore_names, explore_table
from annotator.explore.page import views as page
from annotator.explore.page.passage import passage_of_hit
from annotator.explore.samples import views as samples

urlpatterns = [
    path("corpora/<int:corpus_id>/explore/categories/", include("annotator.explore.categories.urls")),
    path("corpora/<int:corpus_id>/explore/", page.explore, name="explore"),
    path("corpora/<int:corpus_id>/explore/counts.csv", explore_table, name="explore_table"),
    path("corpora/<int:corpus_id>/explore/names.csv", explore_names, name="explore_names"),
    path("corpora/<int:corpus_id>/explore/lines.csv", explore_lines, name="explore_lines"),
    path("corpora/<int:corpus_id>/explore/figure.<str:file_format>", explore_figure, name="explore_figure"),
    path("corpora/<int:corpus_id>/explore/samples/", samples.count_samples, name="count_samples"),
    path("corpora/<int:corpus_id>/explore/samples/draw/", samples.draw_count_sample, name="draw_count_sample"),
    path(
        "corpora/<int:corpus_id>/explore/samples/<int:sample_id>/",
        samples.change_count_sample,
        name="change_count_sample",
    ),
    path("corpora/<int:corpus_id>/explore/parts/<slug:part>/", page.explore_part, name="explore_part"),
    path("corpora/<int:corpus_id>/explore/completions/", page.explore_completions, name="explore_completions"),
    path("corpora/<int:corpus_id>/explore/passages/<int:number>/", passage_of_hit, name="explore_passage"),
    path("corpora/<int:corpus_id>/explore/unmatched/", unmatched.unmatched, name="unmatched"),
    path("corpora/<int:corpus_id>/explore/unmatched.csv", unmatched.unmatched_csv, name="unmatched_csv"),
    path("corpora/<int:corpus_id>/my-annotations/", my_annotations.my_annotations, name="my_annotations"),
]
