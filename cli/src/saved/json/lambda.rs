//! The event that AWS Lambda gets from API Gateway (payload formats 1.0 and 2.0), a function URL or a load balancer.

use serde_json::Value;

use super::members;
use crate::mistake::Result;
use crate::saved::request::{Request, public_url};

pub fn read(event: &Value) -> Result<Request> {
    let context = &event["requestContext"];
    let headers = members::headers(fuller(&event["multiValueHeaders"], &event["headers"]));
    // In format 1.0 only the context's path has the stage, which is part of the public URL.
    let path = first_text([&event["rawPath"], &context["path"], &event["path"]]).unwrap_or_default();
    let raw_query = event["rawQueryString"].as_str();
    let query = raw_query.map_or_else(|| rebuilt_query(event), str::to_owned);
    let target = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
    let url = public_url(&headers, context["domainName"].as_str(), &target);

    let method = first_text([&context["http"]["method"], &event["httpMethod"]]);
    let mut request = Request::new("a Lambda event", method, Some(&url), headers);
    request.is_query_rebuilt = raw_query.is_none() && !query.is_empty();
    let milliseconds = [&context["timeEpoch"], &context["requestTimeEpoch"]].into_iter().find_map(members::scalar);
    request.now = milliseconds.and_then(|text| text.parse::<i64>().ok()).map(|milliseconds| milliseconds / 1000);
    let is_base64 = event["isBase64Encoded"] == true || event["isBase64Encoded"] == "true";
    members::set_body(&mut request, &event["body"], is_base64);
    if is_base64 {
        request.body_notes.push("The body was decoded from base64. Your function must do that too.".to_owned());
    }
    Ok(request)
}

fn first_text<const N: usize>(values: [&Value; N]) -> Option<&str> {
    values.into_iter().find_map(Value::as_str)
}

/// The single-valued object keeps only the last of repeated values.
fn fuller<'a>(multi_valued: &'a Value, single_valued: &'a Value) -> &'a Value {
    if members::pairs(multi_valued).next().is_some() { multi_valued } else { single_valued }
}

fn rebuilt_query(event: &Value) -> String {
    let parameters = fuller(&event["multiValueQueryStringParameters"], &event["queryStringParameters"]);
    let pairs = members::pairs(parameters).filter_map(|(name, value)| Some((name, members::scalar(value)?)));
    // A load balancer passes them on as they were sent, and API Gateway decodes them.
    if event["requestContext"].get("elb").is_some() {
        return pairs.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&");
    }
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
