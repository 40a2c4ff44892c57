"""The applications, one a file. The kind that each change should get is model-labelled."""

from ..application import Application
from .django import Django
from .gitea import Gitea
from .jupyter import Jupyter
from .mlflow import Mlflow
from .oidc import Oidc
from .wordpress import WordPress

APPLICATIONS: dict[str, type[Application]] = {
    "django": Django,
    "wordpress": WordPress,
    "gitea": Gitea,
    "mlflow": Mlflow,
    "jupyter": Jupyter,
    "oidc": Oidc,
}
