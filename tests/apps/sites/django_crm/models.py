# mypy: disable-error-code="import-not-found,misc"
from django.db import models


class Customer(models.Model):
    name = models.CharField(max_length=100)
    city = models.CharField(max_length=100)
    amount = models.IntegerField(default=0)
    notes = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.name)
