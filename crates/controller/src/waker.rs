//! Asks a reconciler to look at an object.

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use kube::Resource;
use kube::runtime::reflector::ObjectRef;

pub(crate) struct Waker<K: Resource> {
    namespace: String,
    wakes: UnboundedSender<ObjectRef<K>>,
}

pub(crate) type Wakes<K> = UnboundedReceiver<ObjectRef<K>>;

impl<K: Resource<DynamicType = ()>> Waker<K> {
    /// The reconciler empties the channel at once, into a queue that holds each object once.
    pub fn new(namespace: &str) -> (Self, Wakes<K>) {
        let (wakes, woken) = unbounded();
        (Self { namespace: namespace.to_owned(), wakes }, woken)
    }

    pub fn wake(&self, name: &str) {
        let _ = self.wakes.unbounded_send(ObjectRef::new(name).within(&self.namespace));
    }
}

impl<K: Resource> Clone for Waker<K> {
    fn clone(&self) -> Self {
        Self { namespace: self.namespace.clone(), wakes: self.wakes.clone() }
    }
}
