//! All the sources that an inbox serves at one time.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tokio::sync::watch;

use super::source::{Source, TENANT};
use crate::error::{Result, usage};

/// How many bodies of the largest size can be arriving at once.
const LARGEST_BODIES: u64 = 8;

/// Changes with each reload.
pub type LiveSources = watch::Receiver<Arc<Sources>>;

#[derive(Default)]
pub struct Sources {
    by_name: BTreeMap<String, Arc<Source>>,
    by_path: HashMap<Option<String>, Arc<Source>>,
    /// The segments at which some path has its tenant.
    tenant_places: BTreeSet<usize>,
}

impl Sources {
    pub(super) fn add(&mut self, source: Source) -> Result<()> {
        let source = Arc::new(source);
        if let Some(other) = self.by_path.insert(source.path.clone(), source.clone()) {
            return usage(format!("The sources {} and {} have the same path.", other.name, source.name));
        }
        let place = source.path.as_ref().and_then(|path| path.split('/').position(|segment| segment == TENANT));
        self.tenant_places.extend(place);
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

    pub fn names(&self) -> Vec<&String> {
        self.by_name.keys().collect()
    }

    /// The source at a request's path, and what stands there for its tenant. A path without a tenant goes first, and
    /// then the one whose tenant comes last.
    pub fn at<'a>(&self, path: &'a str) -> Option<(Arc<Source>, Option<&'a str>)> {
        let path = path.trim_end_matches('/');
        let exact = self.by_path.get(&None).or_else(|| self.by_path.get(&Some(path.to_owned())));
        if let Some(source) = exact.filter(|source| source.path.as_ref().is_none_or(|own| !own.contains(TENANT))) {
            return Some((source.clone(), None));
        }
        self.tenant_places.iter().rev().find_map(|&place| {
            let mut segments: Vec<_> = path.splitn(place + 2, '/').collect();
            let tenant = std::mem::replace(segments.get_mut(place)?, TENANT);
            Some((self.by_path.get(&Some(segments.join("/")))?.clone(), Some(tenant)))
        })
    }

    /// The bytes that bodies may take while they arrive.
    pub fn room_for_bodies(&self) -> usize {
        let largest = self.iter().map(|source| source.max_body_bytes).fold(hookseal::DEFAULT_MAX_BODY_BYTES, u64::max);
        (largest * LARGEST_BODIES) as usize
    }
}
