//! Parses the command line without ever repeating a value from it, since any of them may be a misplaced secret.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::mistake::{Mistake, Result};

const SECRET_PREFIXES: [&str; 2] = ["whsec_", "whsk_"];

pub fn parse<Cli: Parser>(given: &[OsString]) -> Result<Cli> {
    if given.iter().skip(1).any(|argument| passes_a_secret(&argument.to_string_lossy())) {
        return Err(Mistake::new(
            "A secret is never taken as an argument, where other users and the shell's history can see it. Put it in \
             the HOOKSEAL_SECRET variable, or in a file named by --secret-file.",
        ));
    }
    Cli::try_parse_from(given).map_err(|error| {
        if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            error.exit();
        }
        Mistake::new(without_values(error).to_string().trim_start_matches("error: ").trim_end())
    })
}

fn passes_a_secret(argument: &str) -> bool {
    let (flag, value) = argument.split_once('=').filter(|_| argument.starts_with("--")).unwrap_or((argument, argument));
    flag == "--secret" || SECRET_PREFIXES.iter().any(|prefix| value.contains(prefix)) && !Path::new(value).exists()
}

fn without_values(mut error: clap::Error) -> clap::Error {
    let typed = match error.kind() {
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
        _ => ContextKind::InvalidValue,
    };
    if matches!(error.get(typed), Some(ContextValue::String(text)) if !text.is_empty() && !is_flag(text)) {
        error.insert(typed, ContextValue::String("...".to_owned()));
        // This tip quotes the value again.
        error.remove(ContextKind::Suggested);
    }
    error
}

fn is_flag(text: &str) -> bool {
    text.starts_with('-') && text.len() <= 20 && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
}
