//! The requests that were refused, and why.

use askama::Template;
use hyper::StatusCode;

use super::content::Content;
use super::reply::{self, Problem, Reply};
use super::text::{Moment, visible};
use super::visit::{Frame, SECTIONS, Visit};
use crate::receive::shown_headers;
use crate::store::refused::{self, Refused};

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "refused.html")]
struct List {
    frame: Frame,
    requests: Vec<Refused>,
    are_kept: bool,
    is_first: bool,
    older: Option<i64>,
}

#[derive(Template)]
#[template(path = "request.html")]
struct One {
    frame: Frame,
    request: Refused,
    content: Content,
}

trait Explained {
    fn title(&self) -> String;
    fn explanation(&self) -> String;
    fn received(&self) -> Moment;
}

impl Explained for Refused {
    fn title(&self) -> String {
        let mut words = self.cause_code.as_ref().unwrap_or(&self.code).replace('_', " ");
        if let Some(first) = words.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        words
    }

    fn explanation(&self) -> String {
        visible(self.cause.as_deref().unwrap_or("No cause was worked out."))
    }

    fn received(&self) -> Moment {
        Moment(self.received_at)
    }
}

pub async fn list(visit: &Visit) -> Reply {
    let before = visit.query.number("before");
    let read = move |database: &mut _| refused::list(database, None, before.unwrap_or(i64::MAX), PAGE + 1);
    let mut requests = visit.inbox.read(read).await?;
    let older = (requests.len() > PAGE).then(|| requests[PAGE - 1].seq);
    requests.truncate(PAGE);
    let (frame, are_kept) = (visit.frame("Refused"), visit.inbox.keeps_refused);
    Ok(reply::page(StatusCode::OK, &List { frame, requests, are_kept, is_first: before.is_none(), older }))
}

pub async fn show(visit: &Visit) -> Reply {
    let request = named(visit).await?;
    let headers = shown_headers(&request.headers).into_iter();
    let headers = headers.map(|(name, value)| (name, value.unwrap_or_else(|| "(hidden)".into()))).collect();
    let content = tokio::task::block_in_place(|| Content::new(headers, &request.body));
    Ok(reply::page(StatusCode::OK, &One { frame: visit.frame("Refused"), request, content }))
}

pub async fn download(visit: &Visit) -> Reply {
    named(visit).await.map(|request| reply::download("refused", request.seq, request.body))
}

async fn named(visit: &Visit) -> Result<Refused, Problem> {
    let seq = visit.query.number("seq").unwrap_or_default();
    let gone = "Only the latest are kept, and one that was recovered or erased is removed.";
    let request = visit.inbox.read(move |database| refused::get(database, seq)).await?;
    request.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "No such request", gone))
}
