from django.urls import path

from annotator.explore.categories import editor, views

urlpatterns = [
    path("", views.categories, name="categories"),
    path("new/", editor.new_category, name="new_category"),
    path("choices/", editor.category_choices, name="category_choices"),
    path("draft/", editor.category_draft, name="category_draft"),
    path("hits/", editor.category_hits, name="category_hits"),
    path("<str:reference>/", views.category, name="category"),
    path("<str:reference>/edit/", editor.edit_category, name="edit_category"),
    path("<str:reference>/remove/", views.remove_category, name="remove_category"),
    path("<str:reference>/bring-back/", views.bring_back_category, name="bring_back_category"),
]
