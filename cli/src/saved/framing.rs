//! Finds the body in what follows the headers, as a server would. It never changes a byte of it.

use reqwest::header::{CONTENT_LENGTH, TRANSFER_ENCODING};

use super::head::split_line;
use crate::header::Header;
use crate::mistake::{Mistake, Result};

pub fn body(headers: &[Header], rest: &[u8], notes: &mut Vec<String>) -> Result<Vec<u8>> {
    let value = |wanted| headers.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value);

    if value(TRANSFER_ENCODING).is_some_and(|coding| coding.eq_ignore_ascii_case(b"chunked")) {
        // Many tools keep this header but show the body with its chunks already joined.
        if chunk_size(split_line(rest).0).is_none() {
            return Ok(rest.to_vec());
        }
        return join_chunks(rest).ok_or(Mistake::new(
            "The body's chunks do not match their sizes, so the file was cut short, or its line ends or encoding were \
             changed. Save the request again as raw bytes.",
        ));
    }

    let Some(declared) = value(CONTENT_LENGTH) else {
        if rest.is_empty() {
            notes.push("The request file has no body. If the request had one, add --body FILE.".to_owned());
        }
        return Ok(rest.to_vec());
    };
    let declared: usize = String::from_utf8_lossy(declared)
        .parse()
        .map_err(|_| Mistake::new("The request's content-length is not a number of bytes. Correct or remove it."))?;
    let found = rest.len();
    match rest.split_at_checked(declared) {
        Some((body, after)) if after.trim_ascii().is_empty() => return Ok(body.to_vec()),
        Some(_) => notes.push(format!(
            "content-length is {declared}, but {found} bytes follow the headers, and all were taken as the body. It \
             was reformatted, or other text follows it in the file."
        )),
        None if found == 0 => {
            return Err(Mistake::new(format!(
                "content-length is {declared}, but the request file has no body. Save the body and add --body FILE."
            )));
        }
        None => notes.push(format!(
            "content-length is {declared}, but only {found} bytes follow the headers. The body was cut short, or its \
             line ends or encoding were changed."
        )),
    }
    Ok(rest.to_vec())
}

fn join_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let (line, after) = split_line(rest);
        let size = chunk_size(line)?;
        if size == 0 {
            return Some(body);
        }
        let (chunk, after) = after.split_at_checked(size)?;
        body.extend_from_slice(chunk);
        rest = after.strip_prefix(b"\r\n").or(after.strip_prefix(b"\n"))?;
    }
}

fn chunk_size(line: &[u8]) -> Option<usize> {
    let digits = line.split(|&byte| byte == b';').next()?.trim_ascii();
    usize::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
