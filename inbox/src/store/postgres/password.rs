//! libpq's password file.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};

/// The password on the first line that matches a host, port, database and user.
pub fn look_up(file: &Path, wanted: [&str; 4]) -> Result<Option<String>> {
    let failed = |why: String| Error::Failed(format!("The password file {} {why}", file.display()));
    let text = fs::read_to_string(file).map_err(|error| failed(format!("cannot be read: {error}.")))?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&fs::metadata(file)?) & 0o077 != 0 {
        return Err(failed("is ignored, because others can read it. Run chmod 600 on it.".into()));
    }
    let mut lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#'));
    Ok(lines.find_map(|mut line| {
        for wanted in wanted {
            line = match line.strip_prefix("*:") {
                Some(rest) => rest,
                None => Some(field(line)).filter(|(value, _)| value == wanted)?.1?,
            };
        }
        Some(field(line).0)
    }))
}

/// The first field without its escapes, and what follows its colon.
fn field(line: &str) -> (String, Option<&str>) {
    let (mut value, mut characters) = (String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => return (value, Some(characters.as_str())),
            '\\' => value.push(characters.next().unwrap_or('\\')),
            _ => value.push(character),
        }
    }
    (value, None)
}
