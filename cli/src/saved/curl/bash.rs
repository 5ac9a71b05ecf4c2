//! The words of curl commands that are quoted for bash.

use rable::{Node, NodeKind};

use super::options::is_curl;
use crate::mistake::{Mistake, Result};

/// The parser recurses for each bracket that is open outside quotes.
const MAX_OPEN_BRACKETS: usize = 100;
/// The parser takes up to 200 bytes of memory for each of these.
const MAX_SYNTAX_KIB: usize = 512;

pub fn words(text: &str) -> Result<Vec<String>> {
    if most_open_brackets(text) > MAX_OPEN_BRACKETS {
        return Err(Mistake::new(format!(
            "The curl command is over the limit of {MAX_OPEN_BRACKETS} brackets open at once. Take the body out of it, \
             and add --body FILE."
        )));
    }
    if syntax_bytes(text) > MAX_SYNTAX_KIB * 1024 {
        return Err(Mistake::new(format!(
            "The curl command is over the limit of {MAX_SYNTAX_KIB} KiB outside quotes. Take the body out of it, and \
             add --body FILE."
        )));
    }
    // Where only some lines end with CRLF, those are a body's own.
    let is_saved_on_windows = text.matches('\n').count() == text.matches("\r\n").count();
    let text = if is_saved_on_windows { text.replace("\r\n", "\n") } else { text.to_owned() };
    let script = rable::parse(&text, false).map_err(|_| unreadable())?;
    let mut words = Vec::new();
    script.iter().try_for_each(|node| collect(node, &mut words))?;
    Ok(words)
}

fn most_open_brackets(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"({[".contains(&byte))).saturating_sub(b")}]".contains(&byte).into());
        Some(*depth)
    });
    depths.max().unwrap_or_default()
}

/// The bytes outside quotes, and those that begin an expansion inside them.
fn syntax_bytes(text: &str) -> usize {
    let (mut bytes, mut count, mut previous) = (text.bytes(), 0, b' ');
    // The quote that is open, and whether a backslash escapes within it.
    let mut open: Option<(u8, bool)> = None;
    while let Some(byte) = bytes.next() {
        count += usize::from(open.is_none_or(|(quote, _)| quote == b'"' && b"$`".contains(&byte)));
        match (open, byte) {
            (None | Some((_, true)), b'\\') => drop(bytes.next()),
            (None, b'\'' | b'"') => open = Some((byte, byte == b'"' || previous == b'$')),
            (Some((quote, _)), _) if quote == byte => open = None,
            _ => {}
        }
        previous = byte;
    }
    count
}

fn collect(node: &Node, all: &mut Vec<String>) -> Result<()> {
    match &node.kind {
        NodeKind::List { items } => items.iter().try_for_each(|item| collect(&item.command, all)),
        NodeKind::Pipeline { commands, .. } => commands.iter().try_for_each(|command| collect(command, all)),
        NodeKind::Command { words, .. } => {
            // A line of options is the rest of a command whose backslash a paste has lost or put a space after.
            let first = words.first().and_then(|first| unquoted(first).ok()).unwrap_or_default();
            if is_curl(&first) || first.starts_with('-') {
                all.extend(words.iter().map(unquoted).collect::<Result<Vec<_>>>()?);
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn unquoted(node: &Node) -> Result<String> {
    match &node.kind {
        NodeKind::Word { parts, .. } => parts.iter().map(unquoted).collect(),
        NodeKind::WordLiteral { value } | NodeKind::BraceExpansion { content: value } => {
            // The quotes before it keep a leading # from starting a comment.
            Ok(shlex::split(&format!("''{value}")).ok_or_else(needs_a_shell)?.concat())
        }
        NodeKind::AnsiCQuote { content, decoded } => Ok(as_utf8_bytes(content, decoded).unwrap_or(decoded.clone())),
        _ => Err(needs_a_shell()),
    }
}

/// The parser makes a character of each `\xHH`, as Firefox means it. Other tools mean a byte of UTF-8.
fn as_utf8_bytes(content: &str, decoded: &str) -> Option<String> {
    let bytes: Option<_> = decoded.chars().map(|character| u8::try_from(character).ok()).collect();
    String::from_utf8(bytes.filter(|_| content.is_ascii())?).ok()
}

fn unreadable() -> Mistake {
    Mistake::new("The curl command is not whole: a quote or bracket is left open. Copy it again, for bash or cmd.")
}

fn needs_a_shell() -> Mistake {
    Mistake::new(
        "The curl command uses a variable or another command, and it is never run. Write the value in its place.",
    )
}
