//! `hookseal verify`.

mod notes;
mod report;

use std::path::PathBuf;

use hookseal::{Context, ErrorCode, ErrorKind, Options, Verifier, host};

use self::report::Report;
use crate::endpoint::Endpoint;
use crate::header::{self, Header};
use crate::mistake::{Mistake, Result};
use crate::saved::{self, Request};
use crate::{input, output, time};

const EXAMPLES: &str = "\
Examples:
  hookseal verify capture.har --provider stripe
  hookseal verify capture.har --provider paypal --account webhook_id=8PT597110X687430L
  hookseal verify request.http --now 1793448000
  hookseal verify --body body.json -H 'webhook-id: ...' -H 'webhook-timestamp: ...' -H 'webhook-signature: ...'
  hookseal verify curl-v.log --body body.json

Exit status: 0 if every webhook is genuine, 1 if any is refused, 2 for a wrong call or a key that cannot be fetched.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Args {
    /// Saved requests: raw HTTP, HAR, a curl command, a Lambda event, webhook.site's or ngrok's JSON, a paste of
    /// GitHub's "Recent Deliveries", or a test vector; - for standard input
    #[arg(value_name = "REQUEST", required_unless_present = "body")]
    request: Option<PathBuf>,
    /// The body's exact bytes, with headers from -H or REQUEST; - for standard input
    #[arg(long, value_name = "FILE")]
    body: Option<PathBuf>,
    /// A header of the request; repeat it for each
    #[arg(short = 'H', long, value_name = "NAME: VALUE", value_parser = header::parse_argument, conflicts_with = "request")]
    header: Vec<Header>,
    /// When the request arrived: Unix seconds, or a UTC time such as 2026-10-31T12:00:00Z [default: the file's, or the clock]
    #[arg(long, value_name = "TIME", value_parser = time::parse_time)]
    now: Option<i64>,
    /// How far the signed time may be from --now [default: the provider's]
    #[arg(long, value_name = "SECONDS")]
    tolerance: Option<String>,
    /// The public URL that the sender called, for a provider that signs it [default: the file's]
    #[arg(long)]
    url: Option<String>,
    /// Print each result as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    endpoint: Endpoint,
}

pub fn run(args: &Args) -> Result<bool> {
    let body = args.body.as_deref().map(input::body).transpose()?;
    let requests = match &args.request {
        Some(path) => saved::read(path, body)?,
        None => vec![Request { headers: args.header.clone(), body: body.unwrap_or_default(), ..Request::default() }],
    };
    let reports = check_all(args, &requests)?;
    let verified = reports.iter().filter(|report| report.verdict.is_ok()).count();
    let has_summary = requests.len() > 1 && !args.json;
    for report in &reports {
        if args.json { report.print_json() } else { report.print_text() }?;
        if has_summary {
            output::line("")?;
        }
    }
    if has_summary {
        let (refused, others) = (reports.len() - verified, requests.len() - reports.len());
        output::line(format!("{verified} verified, {refused} refused, {others} passed over as unsigned"))?;
    }
    Ok(verified == reports.len())
}

/// A report on the file's one request, or on each webhook among several.
fn check_all<'a>(args: &Args, requests: &'a [Request]) -> Result<Vec<Report<'a>>> {
    let mut options = args.endpoint.options()?.fetch(hookseal_fetch::fetcher());
    if let Some(tolerance) = &args.tolerance {
        options.set("tolerance", tolerance);
    }
    let verifier = |secrets: &[String]| verifier(args, &options, secrets, requests);
    // It is read once, and only if needed: a secret file may be standard input.
    let mut users_verifier = None;
    let mut reports = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        // Or a forged file could vouch for itself.
        let files_secret = request.secret.as_ref().filter(|_| !args.endpoint.has_secret());
        let verifier = match (files_secret, &mut users_verifier) {
            (Some(secret), _) => &verifier(std::slice::from_ref(secret))?,
            (None, Some(verifier)) => verifier,
            (None, unset) => unset.insert(verifier(&args.endpoint.verifying_secrets(&options)?)?),
        };
        if requests.len() > 1 && !is_webhook(verifier, request) {
            continue;
        }
        let mut report = check(args, verifier, request)?;
        if files_secret.is_some() {
            report.notes.insert(0, "Checked with the file's own secret. To use yours, set HOOKSEAL_SECRET.".to_owned());
        }
        if requests.len() > 1 {
            report.notes.insert(0, format!("This is request {} of {} in the file.", index + 1, requests.len()));
        }
        reports.push(report);
    }
    if reports.is_empty() {
        return Err(Mistake::new(format!(
            "None of the file's {} requests has a signature of a known provider. Check that the webhook is among \
             them, or describe its signature with --scheme.",
            requests.len()
        )));
    }
    Ok(reports)
}

fn verifier(args: &Args, options: &Options, secrets: &[String], requests: &[Request]) -> Result<Verifier> {
    Verifier::with_options(secrets, options).or_else(|error| {
        // Another provider's secret is seldom a valid one of the default's, and the missing option is the real fault.
        // A secret that nobody has lets `explain` name the provider.
        if error.code() == ErrorCode::InvalidSecret && !args.endpoint.provider.is_given() {
            let stand_in = host::stand_in(options)?;
            let senders: Vec<_> = requests.iter().flat_map(likely_providers).collect();
            if !senders.is_empty() && !senders.contains(&stand_in.provider()) {
                return Ok(stand_in);
            }
        }
        if error.code() == ErrorCode::InvalidSecret && host::has_public_keys(options)? {
            let way_out = "To trust the vendor's own keys, unset HOOKSEAL_SECRET and leave out --secret-file.";
            return Err(Mistake::in_secret(format!("{error} {way_out}")));
        }
        Err(error.into())
    })
}

/// Whether the request has a signature or a token, of this verifier's scheme or of any provider's.
fn is_webhook(verifier: &Verifier, request: &Request) -> bool {
    let is_own = |(name, _): &Header| host::signature_header_names(verifier).iter().any(|own| name == &**own);
    let has_token = |query: &String| host::query_without_tokens(verifier, query) != *query;
    request.headers.iter().any(is_own) || request.query.iter().any(has_token) || !likely_providers(request).is_empty()
}

fn likely_providers(request: &Request) -> Vec<&'static str> {
    host::likely_providers(&request.headers, &request.body)
}

fn check<'a>(args: &Args, verifier: &Verifier, request: &'a Request) -> Result<Report<'a>> {
    // A query that a tool rebuilt is not the one that was sent, so the user's spelling of it is the better.
    let respells_query = request.is_query_rebuilt && args.url.as_ref().is_some_and(|url| url.contains('?'));
    let context = Context::new()
        .at(args.now.or(request.now))
        .url(args.url.as_deref().or(request.url.as_deref()))
        .query(request.query.as_deref().filter(|_| !respells_query))
        .method(request.method.as_deref());
    let verify = |body: &'a Vec<u8>| (body, verifier.verify_with(&request.headers, body, &context));
    let is_signed = |(_, verdict): &(_, std::result::Result<_, hookseal::Error>)| {
        !verdict.as_ref().is_err_and(|error| error.code() == ErrorCode::SignatureMismatch)
    };
    // Each body is verified once, since a key that cannot be fetched costs seconds each time.
    let first = verify(&request.body);
    let other = if is_signed(&first) { None } else { request.other_bodies.iter().map(verify).find(is_signed) };
    let (body, verdict) = other.unwrap_or(first);

    let verdict = match verdict {
        Err(error) if error.code().kind() != ErrorKind::Verification => return Err(error.into()),
        verdict => verdict,
    };
    let (cause, message, hints) = match (verifier.explain(&request.headers, body, &context), &verdict) {
        (Ok(found), _) => (found.code.as_str(), found.message, notes::hints(verifier, request, found.code)),
        // The refusal needed no key, and stands.
        (Err(lack), Err(refusal)) if lack.code() == ErrorCode::KeyUnavailable => {
            (refusal.code().as_str(), refusal.to_string(), vec![format!("The signature was not checked. {lack}")])
        }
        (Err(error), _) => return Err(error.into()),
    };
    let origin = notes::origin(request, args.url.is_none(), args.now.is_none());
    let notes =
        origin.into_iter().chain(request.notes.clone()).chain(request.body_notes.clone()).chain(hints).collect();
    Ok(Report { verdict, cause, message, notes })
}
