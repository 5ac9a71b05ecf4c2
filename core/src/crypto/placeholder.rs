//! Text that stands where a secret should be. Whoever reads the deployment files knows it, so it is never a key.

/// What an unset variable leaves.
const UNSET: [&str; 6] = ["", "None", "null", "nil", "undefined", "changeme"];

/// How templates open and close: shells, Compose's escape, Kubernetes, Helm and Jinja, Ruby, ERB, Symfony.
const TEMPLATES: [(&str, &str); 7] =
    [("${", "}"), ("$${", "}"), ("$(", ")"), ("{{", "}}"), ("#{", "}"), ("<%", "%>"), ("%env(", ")%")];
/// How references that nothing resolved begin: 1Password, PowerShell, Azure, AWS.
const REFERENCES: [&str; 4] = ["op://", "$env:", "@Microsoft.KeyVault(", "arn:aws:"];

/// What is wrong with `text`, ending the sentence "The secret ...".
pub(super) fn problem(text: &str) -> Option<&'static str> {
    // Each file that it went through may have left its own quotes.
    let text = text.trim_matches(['"', '\'']);
    if UNSET.iter().any(|unset| text.eq_ignore_ascii_case(unset)) {
        Some("is empty or a placeholder. Check that the variable or setting that holds it is set.")
    } else if is_template(text) {
        Some("is a template that nothing filled in, so anyone could sign with it. Put the real secret in its place.")
    } else if is_comment(text) {
        Some("is a comment, which anyone could sign with. Put the real secret in its place.")
    } else {
        None
    }
}

fn is_comment(text: &str) -> bool {
    text.starts_with('#') && matches!(text.trim_start_matches('#').as_bytes(), [] | [b' ' | b'\t', ..])
}

fn is_template(text: &str) -> bool {
    let between = |open: &str, close: &str| text.strip_prefix(open)?.strip_suffix(close);
    let is_words = |words: &str| {
        words.contains(' ') || words.chars().all(|letter| letter.is_alphanumeric() || "_-.,:/'".contains(letter))
    };
    TEMPLATES.iter().any(|(open, close)| between(open, close).is_some())
        || REFERENCES.iter().any(|start| text.starts_with(start))
        || between("$", "").or(between("%", "%")).is_some_and(is_variable_name)
        || between("<", ">").is_some_and(is_words)
}

fn is_variable_name(name: &str) -> bool {
    matches!(name.as_bytes(), [b'A'..=b'Z' | b'_', ..])
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}
