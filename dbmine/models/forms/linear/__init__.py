"""A sum of slopes times terms, for each class or for a number."""

from dbmine.models.forms.linear.form import Linear

FORM = Linear
