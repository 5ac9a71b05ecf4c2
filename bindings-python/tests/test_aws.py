"""The forms of event that the suite in tests/adapters does not send."""

import hookseal
import pytest
from hookseal.aws import webhook

BODY = '{"name":"Zoë"}'


def test_a_function_url_with_text_beyond_ascii(verifier, sign):
    event = {"headers": sign(BODY), "body": BODY, "rawQueryString": "", "requestContext": {"http": {"method": "POST"}}}
    assert webhook(verifier)(lambda event, context, delivery: delivery.json())(event, None) == {"name": "Zoë"}


def test_the_consoles_test_event_has_nulls(verifier):
    nulls = dict.fromkeys(["headers", "multiValueHeaders", "queryStringParameters", "pathParameters", "body"])
    assert webhook(verifier)(pytest.fail)({**nulls, "httpMethod": "POST"}, None)["statusCode"] == 401


def test_a_load_balancer_without_multi_value_headers():
    handler = webhook(hookseal.Verifier("a-secret", provider="dropbox"))(pytest.fail)
    event = {"httpMethod": "GET", "queryStringParameters": {"challenge": "a%20b"}, "requestContext": {"elb": {}}}
    assert handler({**event, "headers": {}, "body": ""}, None) == {
        "statusCode": 200,
        "statusDescription": "200 OK",
        "headers": {"content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff"},
        "body": "a b",
        "isBase64Encoded": False,
    }


@pytest.mark.parametrize("event", [{"Records": []}, {"requestContext": None}, [], None], ids=repr)
def test_an_event_that_is_no_request(event, verifier):
    with pytest.raises(hookseal.ConfigError, match="not an HTTP request"):
        webhook(verifier)(pytest.fail)(event, None)


def test_a_body_that_a_mapping_template_parsed(verifier, sign):
    with pytest.raises(hookseal.ConfigError, match="ahead of any body parser"):
        webhook(verifier)(pytest.fail)({"httpMethod": "POST", "headers": sign("{}"), "body": {}}, None)
