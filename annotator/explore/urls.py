from django.urls import include, path

from annotator.explore import my_annotations, page, search, views
from annotator.explore.charts.views import explore_figure
from annotator.explore.lines import explore_lines
from annotator.explore.samples import views as samples
from annotator.explore.table import explore_table

pages = [
    path("", views.terms, name="terms"),
    path("concepts/", views.concepts, name="concepts"),
    path("concepts/<path:concept_id>/", views.concept, name="concept"),
    path("named/<path:name>/", views.term, name="term"),
    path("unmatched/", views.unmatched, name="unmatched"),
    path("unmatched.csv", views.unmatched_csv, name="unmatched_csv"),
]
urlpatterns = [
    path("corpora/<int:corpus_id>/explore/categories/", include("annotator.explore.categories.urls")),
    path("corpora/<int:corpus_id>/explore/", page.explore, name="explore"),
    path("corpora/<int:corpus_id>/explore/counts.csv", explore_table, name="explore_table"),
    path("corpora/<int:corpus_id>/explore/lines.csv", explore_lines, name="explore_lines"),
    path("corpora/<int:corpus_id>/explore/figure.<str:file_format>", explore_figure, name="explore_figure"),
    path("corpora/<int:corpus_id>/explore/samples/", samples.count_samples, name="count_samples"),
    path("corpora/<int:corpus_id>/explore/samples/draw/", samples.draw_count_sample, name="draw_count_sample"),
    path(
        "corpora/<int:corpus_id>/explore/samples/<int:sample_id>/",
        samples.change_count_sample,
        name="change_count_sample",
    ),
    path("corpora/<int:corpus_id>/search/", search.text_search, name="text_search"),
    path("corpora/<int:corpus_id>/my-annotations/", my_annotations.my_annotations, name="my_annotations"),
    path("corpora/<int:corpus_id>/terms/", include(pages)),
]
