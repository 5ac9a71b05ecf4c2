//! "Copy as cURL" commands. They are only read: nothing is run or expanded, and no file that they name is opened.

mod bash;
mod cmd;
mod options;

use super::request::Request;
use crate::mistake::{Mistake, Result};

/// Where the first command begins, after any title, code fence or prompt.
pub fn start(text: &str) -> Option<usize> {
    let is_start = |&at: &usize| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let follows_prompt = before.is_empty() || before.ends_with(['\n', '\r', '$', '>', '%', '#']);
        follows_prompt && text[at..].split(char::is_whitespace).next().is_some_and(options::is_curl)
    };
    text.match_indices("curl").map(|(at, _)| at).find(is_start)
}

pub fn parse(text: &str) -> Result<Vec<Request>> {
    let text = &text[start(text).unwrap_or_default()..];
    let text = text.split("\n```").next().unwrap_or_default().trim_end();
    let requests = if cmd::is_form_of(text) {
        let mut requests = options::requests(cmd::words(text)?)?;
        for request in &mut requests {
            request.body_doubt.get_or_insert_with(|| cmd::DOUBT.to_owned());
        }
        requests
    } else {
        options::requests(bash::words(text)?)?
    };
    if requests.iter().all(|request| request.headers.is_empty()) {
        return Err(Mistake::new(
            "The curl command has no -H option. Copy it whole, in the form for bash or cmd, with plain quotes.",
        ));
    }
    Ok(requests)
}
