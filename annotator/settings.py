"""Django's settings, and the only reader of the environment. `docs/deployment.md` lists the variables."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from annotator.files import data_directory

django_stubs_ext.monkeypatch()
env = environ.Env()

# A wheel holds templates, static files and fixtures inside the package; a checkout holds them beside it.
PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "fixtures").is_dir()
ASSETS = PACKAGE if INSTALLED else PACKAGE.parent
FIXTURES = ASSETS / "fixtures"
PROGRAM = "nosograph" if INSTALLED else "python manage.py"

DEFAULT_DATA_DIR = user_data_path("nosograph") if INSTALLED else ASSETS / "data"
DATA_DIR = Path(env.str("NOSOGRAPH_DATA_DIR", "") or DEFAULT_DATA_DIR).expanduser().resolve()
SECRET_KEY = data_directory.prepare(DATA_DIR)
DEBUG = env.bool("NOSOGRAPH_DEBUG", False)

DEFAULT_ONTOLOGY = env.str("NOSOGRAPH_ONTOLOGY", "") or "http://purl.obolibrary.org/obo/doid/doid-merged.obo"
# "none" turns search by meaning off.
EMBEDDING_MODEL = env.str("NOSOGRAPH_EMBEDDING_MODEL", "") or "sentence-transformers/all-MiniLM-L6-v2"

PUBLIC_URL = env.str("NOSOGRAPH_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    if public.scheme not in ("http", "https") or not public.hostname or public.path:
        raise ImproperlyConfigured("NOSOGRAPH_PUBLIC_URL must be an address like https://example.org, with no path.")
    ALLOWED_HOSTS.append(public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc.lower()}"]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # too short for the browsers' preload lists, which are hard to leave
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Whose X-Forwarded-For is believed, once there is a public address.
PROXY = env.str("NOSOGRAPH_PROXY", "") or "127.0.0.1"

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / data_directory.DATABASE,
        "OPTIONS": {
            "factory": data_directory.PrivateDatabase,
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # A save that was acknowledged outlives a power cut. On macOS that takes fullfsync as well.
            "init_command": (
                "PRAGMA fullfsync=ON; PRAGMA checkpoint_fullfsync=ON; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
            ),
        },
    }
}
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)

INSTALLED_APPS = [
    "annotator",
    "axes",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_tasks",
    "django_tasks_db",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.site.server.logs.log_requests",
    "csp.middleware.CSPMiddleware",
    "annotator.site.server.health.SiteFaultMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.site.navigation.menus",
            ],
            "libraries": {
                "advice": "annotator.web.advice",
                "explore_page": "annotator.explore.page.addresses",
                "count_samples": "annotator.explore.samples.panel",
            },
        },
    }
]
FORM_RENDERER = "annotator.web.forms.Renderer"

# A queue each, so that hours of prelinking hold up no import.
TASKS = {
    "default": {
        "BACKEND": "django_tasks_db.DatabaseBackend",
        "QUEUES": ["default", "previews", "prelink", "embeddings", "review", "counting"],
    }
}
# Jobs are stored under these keys, so a function may move but its key must stay.
JOBS = {
    "export": "annotator.exchange.jobs.export_corpus",
    "preview_annotations": "annotator.exchange.jobs.preview_upload",
    "import_annotations": "annotator.exchange.jobs.import_upload",
    "preview_texts": "annotator.exchange.texts.uploads.preview_upload",
    "import_texts": "annotator.exchange.texts.uploads.import_upload",
    "preview_sheet": "annotator.review.sheets.jobs.preview_job",
    "apply_sheet": "annotator.review.sheets.jobs.apply_job",
    "prelink": "annotator.runs.prelinking.prelink_job",
    "index_names": "annotator.checking.index.refresh_job",
    "index_links": "annotator.counting.link_index.preparing.refresh_job",
    "apply_settings": "annotator.corpora.settings.apply_settings_job",
    "read_release": "annotator.releases.loading.stage_job",
    "switch_release": "annotator.releases.loading.switch_job",
    "remove_import": "annotator.removal.removing.remove_import_job",
    "restore_import": "annotator.removal.removing.restore_import_job",
    "purge": "annotator.removal.purging.purge_job",
    "embed": "annotator.releases.loading.embed",
}

REQUEST_LIMIT = 4 * 2**30  # bytes, for an upload of scans
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # a journal's issue with its scans; more go in a zip

STATIC_URL = "/static/"
STATICFILES_DIRS = [] if INSTALLED else [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0  # names carry no hash, so a browser asks whether a file has changed

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

AUTH_USER_MODEL = "annotator.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that a stranger can't lock an expert out, nor one expert a whole hospital.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": [
        "rest_framework.permissions.IsAuthenticated",
        "annotator.api.authentication.TokenMayWrite",
    ],
    "DEFAULT_PARSER_CLASSES": ["annotator.api.parsing.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "annotator.api.pagination.CursorPages",
    "DEFAULT_SCHEMA_CLASS": "annotator.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "annotator.api.errors.respond",
    "URL_FORMAT_OVERRIDE": None,  # `format` is an export's
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Nosograph",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "AUTHENTICATION_WHITELIST": ["annotator.api.authentication.BearerToken"],
    "COMPONENT_SPLIT_PATCH": False,  # a change must name its revision
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],  # choices stand beside their fields, under no made-up names
}

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "annotator.site.server.logs.RedactingFormatter",
            "format": "{asctime} {levelname} {name} {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "annotator": {"level": "INFO"}},
}
