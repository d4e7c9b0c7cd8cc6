//! Keeps the things that were last asked for.

use crate::Result;
use std::rc::Rc;

const MAX_KEPT: usize = 16;
const MAX_BYTES: usize = 192 << 20;

/// The newest is last, and is kept whatever its size.
pub struct Recent<K, V>(Vec<(K, Rc<V>, usize)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> Result<V>, bytes: fn(&V) -> usize) -> Result<Rc<V>> {
        let value = match self.0.iter().position(|(kept, ..)| *kept == key) {
            Some(place) => self.0.remove(place).1,
            None => Rc::new(make()?),
        };
        self.0.push((key, value.clone(), bytes(&value)));
        while self.0.len() > MAX_KEPT || self.0.len() > 1 && self.0.iter().map(|it| it.2).sum::<usize>() > MAX_BYTES {
            self.0.remove(0);
        }
        Ok(value)
    }
}
