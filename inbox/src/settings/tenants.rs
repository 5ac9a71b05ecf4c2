//! A secret for each tenant, in a file that has its name.
//!
//! A file is read when a request needs it and is then remembered briefly. So a tenant that sends nothing costs nothing,
//! a new one works at once, and nothing depends on how a file system reports changes.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hookseal::{Options, Verifier, host};

use super::secrets::{Origin, ReadSecret};
use crate::error::{Error, Result, usage};

const REMEMBER_FOR: Duration = Duration::from_secs(2);
const MAX_NAME_BYTES: usize = 128;

pub struct Tenants {
    folders: Vec<PathBuf>,
    options: Options,
    read_secret: ReadSecret,
    /// Has the source's options, and a key that nobody holds.
    pub(super) stand_in: Verifier,
    recent: Mutex<Recent>,
}

struct Recent {
    since: Instant,
    verifiers: HashMap<String, Arc<Verifier>>,
}

/// What a look through the folders found.
#[derive(Default)]
pub struct Survey {
    pub usable: usize,
    /// A file's name, and why no request can verify by it.
    pub problems: Vec<(String, Error)>,
}

impl Tenants {
    pub(super) fn new(folders: &[PathBuf], options: Options, origin: Origin) -> Result<Self> {
        let setting = origin.spell("secret_dir");
        let readable = |folder: &PathBuf| {
            if folder.as_os_str().is_empty() {
                return usage(format!("{setting} is empty. Name the folder that holds the tenants' secrets."));
            }
            // Links stay as they are, since a deploy may point them elsewhere.
            let folder = path::absolute(origin.resolve(folder)).and_then(|it| fs::read_dir(&it).map(|_| it));
            folder.or_else(|error| usage(format!("Cannot read the {setting} folder: {error}.")))
        };
        Ok(Self {
            folders: folders.iter().map(readable).collect::<Result<_>>()?,
            stand_in: host::stand_in(&options)?,
            options,
            read_secret: origin.read_secret,
            recent: Mutex::new(Recent { since: Instant::now(), verifiers: HashMap::new() }),
        })
    }

    pub fn remembered(&self, tenant: &str) -> Option<Arc<Verifier>> {
        self.recent().verifiers.get(tenant).cloned()
    }

    /// Reads the tenant's files, and so blocks. It gives nothing for a tenant that has none.
    pub fn load(&self, tenant: &str) -> Result<Option<Arc<Verifier>>> {
        let verifier = self.read(tenant)?.map(Arc::new);
        if let Some(verifier) = &verifier {
            self.recent().verifiers.insert(tenant.to_owned(), verifier.clone());
        }
        Ok(verifier)
    }

    /// Reads every file, and so blocks.
    pub fn survey(&self) -> Survey {
        let entries = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let names: BTreeSet<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        let mut survey = Survey::default();
        for name in names.into_iter().filter(|name| !name.starts_with('.')) {
            let verifier = if is_tenant_name(&name) {
                self.read(&name)
            } else {
                usage(format!("A tenant's name is 1 to {MAX_NAME_BYTES} ASCII letters, digits, -, _ and inner dots."))
            };
            match verifier {
                Ok(verifier) => survey.usable += usize::from(verifier.is_some()),
                Err(error) => survey.problems.push((name, error)),
            }
        }
        survey
    }

    fn read(&self, tenant: &str) -> Result<Option<Verifier>> {
        if !is_tenant_name(tenant) {
            return Ok(None);
        }
        let mut secrets = Vec::new();
        for file in self.folders.iter().map(|folder| folder.join(tenant)) {
            // Kubernetes deletes the old files right after it switches the link, maybe while the path is followed.
            secrets.extend(self.read_file(&file, tenant).or_else(|_| self.read_file(&file, tenant))?);
        }
        Ok((!secrets.is_empty()).then(|| Verifier::with_options(&secrets, &self.options)).transpose()?)
    }

    fn read_file(&self, file: &Path, tenant: &str) -> Result<Option<String>> {
        let real = match fs::symlink_metadata(file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            _ => fs::canonicalize(file).or_else(|error| usage(format!("Cannot read the tenant's file: {error}.")))?,
        };
        // Where file names ignore case, one tenant must not pass for several.
        if real.file_name().is_some_and(|name| name != tenant && name.eq_ignore_ascii_case(tenant)) {
            return Ok(None);
        }
        if fs::metadata(&real).is_ok_and(|it| !it.is_file()) {
            return usage("The tenant's secret must be a file, not a folder or a device.");
        }
        (self.read_secret)(&real, "tenant's file").map(Some).map_err(Error::Usage)
    }

    fn recent(&self) -> MutexGuard<'_, Recent> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.since.elapsed() >= REMEMBER_FOR {
            *recent = Recent { since: Instant::now(), verifiers: HashMap::new() };
        }
        recent
    }
}

/// Such a name stays inside the folder, is none of Kubernetes' own entries, and is safe in a header, URL or log.
pub fn is_tenant_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.trim_matches('.') == name
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}
