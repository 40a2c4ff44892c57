"""A small CRM: Django's admin, with django-import-export."""
