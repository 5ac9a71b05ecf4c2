//! Secrets that are nearly right, or are not the signing secret at all.

use zeroize::Zeroizing;

use super::case::Case;
use super::finding::{Explanation, ExplanationCode};
use crate::crypto::keyring::{KeyReader, Keyring, Secret};
use crate::crypto::secret::{self, KeyForm, Role, SHARED_PREFIX};

pub(super) fn used_as_text(case: &Case) -> Option<Explanation> {
    let provider = &case.verifier.provider;
    let as_text = KeyReader { form: KeyForm::Text, read: None, ..provider.scheme.keys };
    let matches_with = |prefix: &str| {
        matches_reread(case, |secret| {
            let bare = secret.text.strip_prefix(SHARED_PREFIX).unwrap_or(&secret.text);
            as_text
                .secret(&Zeroizing::new([prefix, bare].concat()), Role::Verify)
                .ok()
                .filter(|_| secret.key.is_shared())
        })
    };
    let attempts = [
        (SHARED_PREFIX, "with whsec_ in front. Use provider \"standard-text\" and the secret with that prefix"),
        ("", "without whsec_. Use provider \"standard-text\" and the secret without that prefix"),
    ];
    let (_, fix) = attempts.into_iter().find(|(prefix, _)| matches_with(prefix))?;
    let code = ExplanationCode::SecretUsedAsText;
    Some(if provider.is_standard() {
        code.saying(format_args!("The sender keyed with the secret's own text, {fix}, or have the sender decode it."))
    } else if provider.scheme.keys.form == KeyForm::Text {
        code.saying(
            "The sender keyed with the secret's text with whsec_ added or removed. Write the secret as it does.",
        )
    } else {
        code.saying("The sender keyed with the secret's own text, not decoded. Use a scheme with \"key\": \"text\".")
    })
}

pub(super) fn has_comment(case: &Case) -> Option<Explanation> {
    let without_comment = |secret: &Secret| {
        let text = secret::unwrap(secret::before_comment(&secret.text)?.as_bytes()).ok()?;
        case.verifier.provider.scheme.keys.secret(text, Role::Verify).ok()
    };
    let message = "The signature matches the secret without the # comment after it. docker --env-file and others \
                   keep such a comment as part of the value, so move it to a line of its own.";
    matches_reread(case, without_comment).then(|| ExplanationCode::SecretHasComment.saying(message))
}

pub(super) fn wrong_kind(case: &Case) -> Option<Explanation> {
    let (provider, secrets) = (&case.verifier.provider, &case.verifier.keys.secrets);
    provider.other_secrets.iter().find(|prefix| secrets.iter().any(|secret| secret.text.starts_with(*prefix)))?;
    Some(ExplanationCode::SecretWrongKind.saying(format_args!(
        "The secret starts as an API key, token or id of {} does, which signs no webhook. Use the signing secret from \
         the webhook's own settings.",
        provider.name
    )))
}

fn matches_reread(case: &Case, reread: impl Fn(&Secret) -> Option<Secret>) -> bool {
    let secrets: Vec<_> = case.verifier.keys.secrets.iter().filter_map(reread).collect();
    !secrets.is_empty() && case.matches(&Keyring { secrets, endpoint_id: None }, case.request)
}
