# mypy: disable-error-code="import-not-found,import-untyped"
from django.contrib import admin
from django.http import HttpRequest, HttpResponseRedirect
from django.urls import path
from import_export.admin import ImportExportModelAdmin

from .models import Customer

admin.site.register(Customer, ImportExportModelAdmin, list_display=["name", "city", "amount"])


def outbound(request: HttpRequest) -> HttpResponseRedirect:
    """Many sites send their outbound links through such a redirect."""
    return HttpResponseRedirect(request.GET["to"])


urlpatterns = [path("admin/", admin.site.urls), path("out/", outbound)]
