//! HubSpot's docs decode some escapes in the URL and its SDK takes it as given, so both count.

use crate::scheme::model::Scheme;
use crate::scheme::template::Parts;
use crate::scheme::{signing, verifying};

const DECODED: &[u8] = b":/?@!$'()*,;";

pub(super) fn adapt(scheme: &mut Scheme) {
    scheme.engine.verify = |scheme, keys, request| {
        verifying::verify_by(scheme, request, &mut |parts, offered| {
            let signer =
                |url| scheme.template.with_text(&Parts { url, ..*parts }, |text| keys.signer_of(text, offered));
            let other = parts.url.contains('%').then(|| decoded(parts.url));
            Ok([Some(parts.url), other.as_deref()].into_iter().flatten().filter_map(signer).min())
        })
    };
    scheme.engine.sign = |scheme, keys, request| {
        signing::sign_by(scheme, request, &|parts| {
            Ok(scheme.template.with_text(&Parts { url: &decoded(parts.url), ..*parts }, |text| keys.sign(text)))
        })
    };
}

fn decoded(url: &str) -> String {
    let decode = |url: String, &byte: &u8| url.replace(&format!("%{byte:02X}"), &char::from(byte).to_string());
    DECODED.iter().fold(url.to_owned(), decode)
}
