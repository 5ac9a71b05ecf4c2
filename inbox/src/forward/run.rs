//! One run of a destination's program. Nothing of the event is on its command line.

use std::collections::VecDeque;
use std::env;
use std::io::{self, Seek, Write};
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{FusedFuture, join};
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::task::block_in_place;
use tokio::time::timeout;

use super::post::{EXCERPT_BYTES, LAST_WORDS_TIMEOUT};
use crate::settings::{Destination, Program};
use crate::store::queue::{Outcome, Work};
use crate::time::spell;

/// All that a program gets of the inbox's environment, which holds its secrets.
#[cfg(unix)]
const INHERITED: &[&str] = &["PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR"];
#[cfg(windows)]
const INHERITED: &[&str] = &[
    "PATH",
    "PATHEXT",
    "SystemRoot",
    "SystemDrive",
    "COMSPEC",
    "TEMP",
    "TMP",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
];

pub async fn run(program: &Program, destination: &Destination, work: &Work, body: &[u8], limit: Duration) -> Outcome {
    let mut family = match block_in_place(|| start(program, destination, work, body)) {
        Ok(child) => Family { child, has_ended: false },
        Err(why) => return Outcome::Unanswered(why),
    };
    let output = Mutex::default();
    let (stdout, stderr) = (family.child.stdout().take(), family.child.stderr().take());
    let mut reading = pin!(join(keep_end(stdout, &output), keep_end(stderr, &output)).fuse());
    // The program alone is waited for, since it may have started a server that goes on.
    let ending = async {
        tokio::select! {
            status = family.child.inner_mut().wait() => status,
            _ = &mut reading => family.child.inner_mut().wait().await,
        }
    };
    let Ok(status) = timeout(limit, ending).await else {
        let _ = timeout(LAST_WORDS_TIMEOUT, Box::into_pin(family.child.kill())).await;
        family.has_ended = true;
        return Outcome::Unanswered(format!("the program did not end within {}, and was killed", spell(limit)));
    };
    family.has_ended = true;
    if !reading.is_terminated() {
        let _ = timeout(LAST_WORDS_TIMEOUT, reading).await;
    }
    let output = output.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect();
    match status {
        Ok(status) => Outcome::Exited { code: exit_code(status), output },
        Err(error) => Outcome::Unanswered(format!("cannot wait for the program: {error}")),
    }
}

/// A program and all that it has started. They end with an inbox that stops without draining.
struct Family {
    child: Box<dyn ChildWrapper>,
    has_ended: bool,
}

impl Drop for Family {
    fn drop(&mut self) {
        if !self.has_ended {
            let _ = self.child.start_kill();
        }
    }
}

fn start(
    program: &Program,
    destination: &Destination,
    work: &Work,
    body: &[u8],
) -> Result<Box<dyn ChildWrapper>, String> {
    let input = input(body).map_err(|error| format!("cannot put the body in a temporary file: {error}"))?;
    let id = destination.outgoing_id(work.tenant.as_deref(), &work.lease.id);
    let mut command = Command::new(&program.path);
    command
        .args(&program.arguments)
        .current_dir(&program.directory)
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .env("HOOKSEAL_EVENT_ID", id)
        .env("HOOKSEAL_EVENT_TYPE", work.event_type.as_deref().unwrap_or_default())
        .env("HOOKSEAL_EVENT_SOURCE", destination.address.source())
        .env("HOOKSEAL_EVENT_TENANT", work.tenant.as_deref().unwrap_or_default())
        .stdin(input)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
    command.spawn().map_err(|error| {
        // The system says the same of a missing interpreter, or of its name with a carriage return.
        let is_script = error.kind() == io::ErrorKind::NotFound && program.path.is_file();
        let hint = if is_script { ". Check its #! line, and that its lines end in LF" } else { "" };
        format!("cannot start {}: {error}{hint}", program.path.display())
    })
}

/// A file with no name. From a pipe, the program would take half a body for the whole if the inbox died.
pub fn input(body: &[u8]) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(body)?;
    file.rewind()?;
    Ok(file.into())
}

/// A program says last what went wrong.
async fn keep_end(pipe: Option<impl AsyncRead + Unpin>, output: &Mutex<VecDeque<u8>>) {
    let (Some(mut pipe), mut chunk) = (pipe, vec![0; 16 * 1024]) else { return };
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
        output.extend(&chunk[length.saturating_sub(EXCERPT_BYTES)..length]);
        let excess = output.len().saturating_sub(EXCERPT_BYTES);
        output.drain(..excess);
    }
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}
