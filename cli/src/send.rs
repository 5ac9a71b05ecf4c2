//! `hookseal send`.

use serde_json::json;

use crate::client::Response;
use crate::endpoint::Endpoint;
use crate::mistake::Result;
use crate::sender::{self, Event, Sender, Target};
use crate::sign::Stamp;
use crate::{output, time, vendor};

const MAX_SHOWN_CHARACTERS: usize = 1000;
/// Shorter parts of a secret, such as its prefix, are ordinary words.
const MIN_HIDDEN_PART_BYTES: usize = 8;

const EXAMPLES: &str = "\
Examples:
  hookseal send http://localhost:3000/webhooks
  hookseal send http://localhost:3000/webhooks --event translation.failed
  hookseal send http://localhost:3000/webhooks --body event.json

Exit status: 0 for a 2xx answer, 1 for any other answer or none, 2 for a wrong call.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    stamp: Stamp,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    endpoint: Endpoint,
}

pub fn run(args: &Args) -> Result<bool> {
    let sender = Sender::new(&args.target, &args.endpoint)?;
    let id = args.stamp.id.clone().unwrap_or_else(sender::new_id);
    let timestamp = args.stamp.timestamp.unwrap_or_else(time::now);
    let body = match &sender.event {
        Event::Own(body) => body.clone(),
        Event::Sample(_) => sender.stamped_body(&id, timestamp),
    };
    let request = sender.request(&sender.sign(&sender.signer, body, &id, timestamp)?)?;
    let verdict = sender.verdict(&request);
    if let Err(refusal) = &verdict {
        output::note(&format!("A correct endpoint will refuse this event: {}.", refusal.code()));
    }
    let id = verdict.as_ref().ok().and_then(|delivery| delivery.id());

    let exchange = sender.client.post(&request);
    let response = exchange.response.as_ref().ok();
    let accepted = response.is_some_and(|response| response.status.is_success());
    let wanted = vendor::wanted_success(&sender.verifier).map(|answer| answer.status);
    if let Some(wanted) = wanted.filter(|&wanted| accepted && response.is_some_and(|got| got.status != wanted)) {
        output::note(&format!("This provider asks for a {wanted}, and may take any other answer for a failure."));
    }
    let shown = |text: &str| excerpt(text, &sender.secrets);
    let milliseconds = exchange.elapsed.as_millis();
    if args.json {
        output::json(&json!({
            "accepted": accepted,
            "status": response.map(|response| response.status.as_u16()),
            "body": response.map(|response| shown(&response.body)),
            "error": exchange.response.as_ref().err(),
            "id": id,
            "milliseconds": milliseconds,
        }))?;
        return Ok(accepted);
    }

    let outcome = if accepted { "accepted" } else { "not accepted" };
    output::line(match &exchange.response {
        Ok(response) => format!("{outcome}: {} in {milliseconds} ms", response.status),
        Err(problem) => format!("{outcome}: {problem}"),
    })?;
    id.iter().try_for_each(|id| output::line(format!("id: {id}")))?;
    if let Some(Response { status, location, body, .. }) = response {
        if let Some(location) = location.as_ref().filter(|_| status.is_redirection()) {
            output::line(format!("location: {} (not followed: give providers the final URL)", shown(location)))?;
        }
        shown(body).lines().try_for_each(|line| output::line(format!("| {line}")))?;
    }
    Ok(accepted)
}

/// The start of what a server wrote. A framework's debug page may list the secret among its settings.
fn excerpt(text: &str, secrets: &[String]) -> String {
    let whole = secrets.iter().map(|secret| secret.trim().trim_matches(['"', '\'']));
    let parts = secrets.iter().flat_map(|secret| secret.split(|c: char| !c.is_alphanumeric()));
    let hidden = whole.chain(parts.filter(|part| part.len() >= MIN_HIDDEN_PART_BYTES));
    let mut text = hidden.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"));
    if let Some((end, _)) = text.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        text.replace_range(end.., "...");
    }
    text
}
