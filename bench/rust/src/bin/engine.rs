//! Times `verify` at 256 B for three providers, and for Stripe's scheme as a user's own. It also builds against the
//! first release, whose providers were code. It prints one line for each: a name, and nanoseconds.

use std::hint::black_box;
use std::time::Instant;

use hookseal::{Draft, Options, Signer, Verifier};
use http::{HeaderMap, HeaderName};
use serde_json::Value;

const ROUNDS: usize = 400;
const CALLS: u32 = 500;
const STRIPE: &str = r#"{"header": "Stripe-Signature", "label": "v1=", "encoding": "hex-lower",
    "signed": "{time}.{body}", "time": {"label": "t="}, "id": {"field": "id"}}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let request: Value = serde_json::from_str(include_str!("../../../request.json"))?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (secret, id) = (text(&request["secret"]), text(&request["id"]));
    let body = format!(r#"{{"id":"{id}","data":"{}"}}"#, "x".repeat(256 - 19 - id.len())).into_bytes();

    for name in std::env::args().skip(1) {
        let mut options = Options::new();
        match &*name {
            "described" => options.set("scheme", STRIPE),
            provider => options.set("provider", provider),
        }
        let verifier = Verifier::with_options([&secret], &options)?;
        let signed = Signer::with_options([&secret], &options)?.sign_with(&body, &Draft::new().id(&*id))?;
        let others = request["other_headers"].as_object().into_iter().flatten();
        let mut headers = HeaderMap::new();
        for (name, value) in others.map(|(name, value)| (name.as_str(), text(value))).chain(signed) {
            headers.insert(HeaderName::try_from(name)?, value.parse::<http::HeaderValue>()?);
        }
        let round = |_| {
            let started = Instant::now();
            (0..CALLS).for_each(|_| assert!(black_box(&verifier).verify(&headers, &body).is_ok()));
            started.elapsed().as_nanos()
        };
        println!("{name} {}", (0..ROUNDS).map(round).min().unwrap_or_default() as f64 / f64::from(CALLS));
    }
    Ok(())
}
