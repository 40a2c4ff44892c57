//! Bounded memories, which forget what was least recently used.

use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashlink::LruCache;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::OnceCell;

const CAPACITY: usize = 8192;

pub(super) struct Recent<K, V>(Mutex<LruCache<K, V>>);

impl<K: Eq + Hash, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }
}

impl<K: Eq + Hash, V> Recent<K, V> {
    pub fn lock(&self) -> MutexGuard<'_, LruCache<K, V>> {
        self.0.lock()
    }

    /// Works on the key's value, which `new` makes if there is none.
    pub fn with<R>(&self, key: K, new: impl FnOnce() -> V, work: impl FnOnce(&mut V) -> R) -> R {
        let mut entries = self.lock();
        let mut value = entries.remove(&key).unwrap_or_else(new);
        let result = work(&mut value);
        entries.insert(key, value);
        result
    }
}

/// Answers that hold for a while. Callers who ask at the same time share one question.
pub(super) struct Answers<K, V> {
    lifetime: Duration,
    entries: Recent<K, (Instant, Arc<OnceCell<V>>)>,
}

impl<K: Eq + Hash, V: Clone> Answers<K, V> {
    pub fn new(lifetime: Duration) -> Self {
        Self { lifetime, entries: Recent::default() }
    }

    /// An error is not kept.
    pub async fn get<E>(&self, key: K, ask: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        let unasked = || (Instant::now(), Arc::default());
        let answer = self.entries.with(key, unasked, |entry| {
            if entry.0.elapsed() >= self.lifetime {
                *entry = unasked();
            }
            entry.1.clone()
        });
        answer.get_or_try_init(|| ask).await.cloned()
    }
}
