//! The URLs that a proxy or a framework could have turned into this one.

use super::case::Case;
use super::finding::{Explanation, ExplanationCode};
use crate::request::url::Url;
use crate::scheme::model::Incoming;

/// Five parameters have 120 orders, and each costs a verification.
const MAX_REORDERED_PARAMETERS: usize = 5;
/// Where servers keep the request line's own target among the headers.
const TARGET_KEYS: [&str; 3] = ["request_uri", "raw_uri", ":path"];

pub(super) fn differs(case: &Case) -> Option<Explanation> {
    if !case.verifier.provider.scheme.signs_url {
        return None;
    }
    let given = Url::split(case.request.url);
    let other_scheme = match given.scheme {
        "https://" => ("http://", "http:// in place of https://"),
        _ => ("https://", "https:// in place of http://"),
    };
    let with_slash = [given.path, "/"].concat();
    let other_path = match given.path.strip_suffix('/') {
        Some(path) => (path, "no slash at the end of its path"),
        None => (&*with_slash, "a slash at the end of its path"),
    };
    let attempt = |scheme: (&str, &str), path: (&str, &str), query: (Option<&str>, &str)| {
        let url = Url { scheme: scheme.0, path: path.0, query: query.0, ..given }.to_string();
        let changes: Vec<_> = [scheme.1, path.1, query.1].into_iter().filter(|change| !change.is_empty()).collect();
        case.matches(&case.verifier.keys, Incoming { url: &url, ..case.request }).then(|| changes.join(", and "))
    };
    let (same_scheme, same_path) = ((given.scheme, ""), (given.path, ""));
    let with_any_address = |query| {
        let with_any_path = |scheme| [same_path, other_path].into_iter().find_map(|path| attempt(scheme, path, query));
        [same_scheme, other_scheme].into_iter().find_map(with_any_path)
    };
    let reordered = |query: &String| attempt(same_scheme, same_path, (Some(query), "its query in another order"));
    let changes = known_queries(case, given.query).into_iter().find_map(with_any_address);
    let changes = changes.or_else(|| orders(given.query?).iter().find_map(reordered))?;
    Some(ExplanationCode::UrlDiffers.saying(format_args!(
        "The signature matches the url with {changes}. Pass the public URL exactly as the sender has it, with the \
         query as it arrived, not one that a proxy or framework rebuilt."
    )))
}

fn known_queries<'a>(case: &'a Case, given: Option<&'a str>) -> Vec<(Option<&'a str>, &'static str)> {
    let text = |key| str::from_utf8(case.header(key)?).ok();
    let as_requested = TARGET_KEYS.into_iter().find_map(|key| Url::split(text(key)?).query).or(text("query_string"));
    let others = [
        (None, "its query dropped"),
        (as_requested, "its query as in the request line"),
        (case.request.context.configured_query(), "its own query, where the request came with another"),
    ];
    others.into_iter().fold(vec![(given, "")], |mut queries, other| {
        if queries.iter().all(|(query, _)| *query != other.0) {
            queries.push(other);
        }
        queries
    })
}

/// Every order of a short query, and the sorted one of a longer.
fn orders(query: &str) -> Vec<String> {
    let mut parameters: Vec<_> = query.split('&').collect();
    if parameters.len() > MAX_REORDERED_PARAMETERS {
        parameters.sort_unstable();
        return vec![parameters.join("&")];
    }
    let mut orders = vec![Vec::new()];
    for parameter in parameters {
        let inserted = |order: &[_], at| [&order[..at], &[parameter], &order[at..]].concat();
        orders = orders.iter().flat_map(|order| (0..=order.len()).map(move |at| inserted(order, at))).collect();
    }
    orders.iter().map(|order| order.join("&")).collect()
}
