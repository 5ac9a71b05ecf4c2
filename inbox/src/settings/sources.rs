//! All the sources that an inbox serves at one time.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tokio::sync::watch;

use super::Source;
use crate::error::{Result, usage};

/// Changes with each reload.
pub type LiveSources = watch::Receiver<Arc<Sources>>;

#[derive(Default)]
pub struct Sources {
    by_name: BTreeMap<String, Arc<Source>>,
    by_path: HashMap<Option<String>, Arc<Source>>,
}

impl Sources {
    pub(super) fn add(&mut self, source: Source) -> Result<()> {
        let source = Arc::new(source);
        if let Some(other) = self.by_path.insert(source.path.clone(), source.clone()) {
            return usage(format!("The sources {} and {} have the same path.", other.name, source.name));
        }
        self.by_name.insert(source.name.clone(), source);
        Ok(())
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Arc<Source>> + Clone {
        self.by_name.values()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Source>> {
        self.by_name.get(name)
    }

    pub fn at(&self, path: &str) -> Option<&Arc<Source>> {
        self.by_path.get(&None).or_else(|| self.by_path.get(&Some(path.trim_end_matches('/').to_owned())))
    }
}
