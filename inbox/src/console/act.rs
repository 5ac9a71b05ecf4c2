//! Doing what was confirmed. A long action goes on after the answer, and the pages show its progress.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::confirm::{Order, Plan, question};
use super::reply::{self, Problem, Reply};
use super::session::Session;
use super::text::{Tone, counted, number};
use super::visit::Visit;
use crate::error::Result;
use crate::store::actions::{self, Action, Outcome, Target};
use crate::store::{Database, inspect};
use crate::time;

/// Most actions end within this, and their result is on the next page.
const BRIEF: Duration = Duration::from_secs(2);

pub async fn perform(visit: &Visit) -> Reply {
    let Visit { query, session, .. } = visit;
    let (form, confirmed) = (query.get("form").to_owned(), query.get("count").parse::<usize>());
    let (Some(asked_at), Ok(confirmed)) = (query.number("asked_at").filter(|&at| at > 0), confirmed) else {
        return Err(Problem::mistake("The form is incomplete."));
    };
    let order = Order::read(visit, asked_at).await?;
    let ask_again = |why: &str| {
        session.tell(&form, Tone::Warn, format!("Nothing was done: {why}."));
        Ok(reply::redirect(&question(query).address("confirm")))
    };
    if order.asks_for_count(confirmed) && query.get("typed").replace(',', "") != confirmed.to_string() {
        return ask_again("the number that you typed is not the count");
    }
    // More may have failed meanwhile, say. The other actions destroy nothing.
    if order.deed.action == Some(Action::Erase) && order.count(visit).await? > confirmed {
        return ask_again("more events match now");
    }
    let back = reply::redirect(&order.back);
    if session.use_form(&form) {
        let (action, target) = (order.deed.name, logged_target(&order.plan));
        log::info!(action, target:serde, count = confirmed, peer:% = visit.peer, session = session.name.as_str(); "console_action");
        let job = Job { session: session.clone(), form, order, confirmed };
        job.tell_progress(0);
        let (job, inbox) = (Arc::new(job), visit.inbox.clone());
        let running = tokio::spawn(async move {
            let worker_job = job.clone();
            job.finish(inbox.work(move |database| worker_job.run(database)).await);
        });
        let _ = timeout(BRIEF, running).await;
    }
    Ok(back)
}

struct Job {
    session: Arc<Session>,
    form: String,
    order: Order,
    confirmed: usize,
}

impl Job {
    fn run(&self, database: &mut Database) -> Result<Outcome> {
        match &self.order.plan {
            Plan::Events(action, target) => {
                actions::apply(database, *action, target, time::now(), &mut |done| self.tell_progress(done))
            }
            Plan::Resume(source) => {
                Ok(Outcome { count: inspect::resume(database, source.as_deref())?.len(), ..Outcome::default() })
            }
        }
    }

    fn tell_progress(&self, done: usize) {
        let (deed, done) = (self.order.deed, number(done));
        let text = format!(
            "{}: {done} of {} so far. You can leave this page.",
            deed.label,
            counted(self.confirmed, deed.noun())
        );
        self.session.tell(&self.form, Tone::Busy, text);
    }

    fn finish(&self, result: Result<Outcome>) {
        let (deed, session) = (self.order.deed, self.session.name.as_str());
        let (tone, text) = match result {
            Ok(Outcome { count, note, .. }) => {
                log::info!(action = deed.name, count, session; "console_action_done");
                let tone = if note.is_some() { Tone::Warn } else { Tone::Good };
                (tone, format!("{} {}. {}", deed.done, counted(count, deed.noun()), note.unwrap_or_default()))
            }
            Err(error) => {
                log::error!(action = deed.name, error:%, session; "console_action_failed");
                (Tone::Bad, format!("{} failed. {error}", deed.label))
            }
        };
        self.session.tell(&self.form, tone, text);
    }
}

/// The text that was searched for stays out: it is often the very thing to be erased.
fn logged_target(plan: &Plan) -> Value {
    let mut target = match plan {
        Plan::Resume(source) => json!({ "source": source }),
        Plan::Events(_, Target::One(event)) => json!({ "source": event.source, "id": event.id }),
        Plan::Events(_, Target::All(filter)) => json!({
            "state": filter.state.map(|state| state.name()),
            "source": filter.source,
            "type": filter.event_type,
            "tenant": filter.tenant,
            "contains": filter.contains.as_ref().map(|_| true),
            "since": filter.since.map(time::rfc3339),
            "until": filter.until.map(time::rfc3339),
        }),
    };
    if let Value::Object(fields) = &mut target {
        fields.retain(|_, value| !value.is_null());
    }
    target
}
