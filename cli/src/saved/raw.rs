//! A request as it went over the wire, or its headers alone.

use super::request::Request;
use super::{framing, head};
use crate::mistake::Result;

pub fn parse(bytes: &[u8]) -> Result<Request> {
    let head = head::parse(bytes)?;
    let mut request = Request { headers: head.headers, method: head.method, query: head.query, ..Request::default() };
    if head.has_margin {
        request.lacks_body = Some(
            "The request's lines are indented or prefixed, as curl -v and logs print them, so the body's exact bytes \
             are not in this file. Save the body alone and add --body FILE; the headers can stay as they are."
                .to_owned(),
        );
        return Ok(request);
    }
    match framing::body(&request.headers, head.rest, &mut request.body_notes) {
        Ok(body) => request.body = body,
        Err(mistake) => request.lacks_body = Some(mistake.message),
    }
    Ok(request)
}
