//! What each call does, whichever back end carried it.

use hookseal::host::{self, Reading, Step, Stream};
use hookseal::{Context, Draft, Error, Options, Outcome, Signer, Verifier};

use crate::frame::{self, Fields, Head};
use crate::reply::{self, json};

/// Which headers are read does not depend on the key, so any secret will do for asking.
const STAND_IN_SECRET: &str = "AnySecretThatIsLongEnoughWillDo0";

/// What a call is made on.
pub enum Subject {
    Verifier(Verifier),
    Signer(Signer),
}

/// Builds a verifier or signer. An error comes as a reply.
pub fn open(frame: &mut [u8]) -> Result<Subject, String> {
    host::guard(|| build(frame::split(frame).1)).flatten().map_err(|error| reply::failure(&error))
}

/// Replies in JSON, or with nothing when the reply is a delivery that fits the frame's head.
pub fn call(subject: Option<&Subject>, frame: &mut [u8], body: &[u8]) -> Option<String> {
    let reply = host::guard(|| {
        let (mut head, mut fields) = frame::split(frame);
        let name = fields.bytes().unwrap_or_default();
        let verifier = match subject {
            Some(Subject::Signer(signer)) => return sign(signer, &head, fields, body).map(Some),
            Some(Subject::Verifier(verifier)) => Some(verifier),
            None => None,
        };
        let outcome = match (name, verifier) {
            (b"verify", Some(verifier)) => {
                let context = read_context(&head, &mut fields)?;
                Outcome::Deliver(verifier.verify_with(fields.pairs(), body, &context)?)
            }
            (b"receive", Some(verifier)) => {
                let context = read_context(&head, &mut fields)?;
                verifier.receive(fields.pairs(), body, &context)?
            }
            (b"decide", _) => {
                let context = read_context(&head, &mut fields)?.query(fields.text().and_then(host::query_of));
                let (reading, stream) = read_reading(&mut fields)?;
                reading.decide(stream, verifier, fields.pairs(), body, &context)?
            }
            (_, Some(verifier)) => return call_verifier(verifier, name, &head, fields, body).map(Some),
            (_, None) => return call_function(name, &head, fields, body).map(Some),
        };
        Ok(match outcome {
            Outcome::Deliver(delivery) => {
                head.write_delivery(&delivery, fields).is_none().then(|| reply::delivery(&delivery))
            }
            Outcome::Answer(answer) => Some(reply::answer(&answer)),
        })
    });
    reply.flatten().unwrap_or_else(|error| Some(reply::failure(&error)))
}

fn build(mut fields: Fields) -> Result<Subject, Error> {
    let class = fields.text();
    let secrets: Vec<_> = std::iter::from_fn(|| fields.bytes()).collect();
    let mut options = Options::new();
    while let (Some(name), Some(value)) = (fields.text(), fields.text()) {
        options.set(name, value);
    }
    match class {
        Some("signer") => Signer::with_options(secrets, &options).map(Subject::Signer),
        _ => Verifier::with_options(secrets, &options).map(Subject::Verifier),
    }
}

fn call_verifier(
    verifier: &Verifier,
    name: &[u8],
    head: &Head,
    mut fields: Fields,
    body: &[u8],
) -> Result<String, Error> {
    Ok(match name {
        b"reads_header" => json(host::reads_header(verifier, fields.bytes().unwrap_or_default())),
        b"success" => reply::answer(&verifier.success()),
        b"challenge_response" => json(verifier.challenge_response(fields.bytes().unwrap_or_default())?),
        b"explain" => {
            let context = read_context(head, &mut fields)?;
            let explanation = verifier.explain(fields.pairs(), body, &context)?;
            json([explanation.code.as_str(), &explanation.message])
        }
        _ => return Err(host::internal()),
    })
}

fn sign(signer: &Signer, head: &Head, mut fields: Fields, body: &[u8]) -> Result<String, Error> {
    let draft = Draft::new().timestamp(head.time()?).id(fields.text()).url(fields.text()).method(fields.text());
    let others: Vec<_> = std::iter::from_fn(|| Some((fields.text()?, fields.text()?))).collect();
    let headers = host::sign(signer, body, &draft.headers(&others))?;
    Ok(json(Vec::from_iter(headers.iter().map(|(name, value)| [name, value.as_str()]))))
}

fn call_function(name: &[u8], head: &Head, mut fields: Fields, body: &[u8]) -> Result<String, Error> {
    Ok(match name {
        b"verify_webhook" => {
            let secret = fields.bytes().unwrap_or_default();
            json(hookseal::verify_webhook_at(secret, fields.pairs(), body, head.time()?))
        }
        b"step" => {
            let (reading, stream) = read_reading(&mut fields)?;
            match reading.step(head.number() as u64, stream)? {
                Step::Read(allowance) => json(allowance),
                Step::Judge => json(0_u64),
                Step::Answer(answer) => reply::answer(&answer),
            }
        }
        b"reads_header" => call_verifier(&Verifier::new(STAND_IN_SECRET)?, name, head, fields, body)?,
        b"reading_headers" => json(Reading::HEADERS),
        b"generate_secret" => json(hookseal::generate_secret()?),
        b"generate_key_pair" => json(hookseal::generate_key_pair()?),
        b"providers" => json(Vec::from_iter(hookseal::providers())),
        b"error_codes" => json(Vec::from_iter(host::error_codes().iter().map(|code| code.as_str()))),
        b"explanation_codes" => json(Vec::from_iter(host::explanation_codes().iter().map(|code| code.as_str()))),
        b"version" => json(env!("CARGO_PKG_VERSION")),
        b"hash_backend" => json(host::HASH_BACKEND),
        b"body_type_message" => json(host::BODY_TYPE_MESSAGE.to_string_lossy()),
        b"default_max_body_bytes" => json(host::max_body_bytes(None)?.to_string()),
        b"max_body_bytes" => json(host::max_body_bytes(Some(head.number()))?.to_string()),
        b"failure" => reply::answer(&hookseal::Answer::failure()),
        b"unknown_option" => return Err(host::unknown_option(fields.text().unwrap_or_default())),
        b"invalid_json" => return Err(host::invalid_json()),
        #[cfg(feature = "test-panic")]
        b"panic" => panic!("a test asked for this panic"),
        _ => return Err(host::internal()),
    })
}

#[inline]
fn read_context<'a>(head: &Head, fields: &mut Fields<'a>) -> Result<Context<'a>, Error> {
    Ok(Context::new().at(head.time()?).url(fields.text()).method(fields.text()))
}

/// An adapter's limit and its `explain` option, the state of its stream, and the headers that frame the body.
fn read_reading(fields: &mut Fields) -> Result<(Reading, Stream), Error> {
    let limit = fields.text().and_then(|digits| digits.parse().ok());
    let explains = fields.bytes().is_some();
    let stream = fields.text().and_then(|digit| Stream::from_number(digit.parse().ok()?));
    let (limit, stream) = limit.zip(stream).ok_or_else(host::internal)?;
    let framing = std::iter::from_fn(|| Some((fields.bytes()?, fields.bytes()?)));
    Ok((Reading::new(limit, framing).explaining(explains), stream))
}
