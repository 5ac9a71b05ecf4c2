//! `hookseal sign`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookseal::{Draft, Signer, host};

use crate::endpoint::Endpoint;
use crate::header::{self, Header};
use crate::mistake::Result;
use crate::vendor::Vendor;
use crate::{input, output, time};

const EXAMPLES: &str = "\
Example:
  hookseal sign --body event.json > headers.txt
  curl -H @headers.txt -H 'content-type: application/json' --data-binary @event.json http://localhost:3000/webhooks";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Args {
    /// The body's exact bytes; - for standard input
    #[arg(long, value_name = "FILE")]
    body: PathBuf,
    #[command(flatten)]
    stamp: Stamp,
    /// The URL that the request goes to, for a provider that signs it
    #[arg(long)]
    url: Option<String>,
    /// The value of another header that the scheme signs; repeat it for each
    #[arg(short = 'H', long, value_name = "NAME: VALUE", value_parser = header::parse_argument)]
    header: Vec<Header>,
    /// Print the headers as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    endpoint: Endpoint,
}

#[derive(clap::Args)]
pub struct Stamp {
    /// The event's id [default: a new one]
    #[arg(long)]
    pub id: Option<String>,
    /// The time to sign: Unix seconds, or a UTC time such as 2026-10-31T12:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = time::parse_time)]
    pub timestamp: Option<i64>,
}

pub fn run(args: &Args) -> Result<()> {
    let signer = Signer::with_options(args.endpoint.secrets()?, &args.endpoint.options()?)?;
    let body = input::body(&args.body)?;
    input::body_encoding_note(&body).inspect(|note| output::note(note));
    let draft = Draft::new().id(args.stamp.id.as_deref()).timestamp(args.stamp.timestamp).url(args.url.as_deref());
    let given: Vec<_> = header::as_text(&args.header).collect();
    let proof = signer.sign_with(&body, &draft.headers(&given))?;
    let (headers, signed_body) = Vendor::named(signer.provider()).assemble(&proof, &body)?;
    if headers.is_empty() {
        output::note("This provider puts its signature in the body, so this is the body to send. It needs no header.");
        return output::bytes(&[&signed_body[..], b"\n"].concat());
    }
    if let Some(url) = &args.url {
        let called = host::url_for_body(&host::verifier_of(&signer), url, &body);
        if let Some(added) = called.strip_prefix(url).filter(|added| !added.is_empty()) {
            output::note(&format!("The provider adds {added} to the URL for this body. Add it to --url too."));
        }
    }
    if args.json {
        return output::json(&BTreeMap::from_iter(headers));
    }
    headers.iter().try_for_each(|(name, value)| output::line(format!("{name}: {value}")))
}
