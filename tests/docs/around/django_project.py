import django
from django.conf import settings

settings.configure(
    ALLOWED_HOSTS=["testserver"],
    MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"],
    ROOT_URLCONF=__name__,
    SECRET_KEY="for tests only",
)
django.setup()

# EXAMPLE
