//! Today's JSON against the release's. It may have more keys.

use std::mem::discriminant;
use std::path::Path;

use serde_json::Value;

use crate::is_near;

/// Times, work counts and what describes the machine. Only their types must hold.
const VARYING: &str = "ms spread_ms memory pair_tests nodes_visited borderline_pairs features_rebuilt \
    features_refitted dispatches device_waits bytes_read_back backend device verified_on adapters cpu \
    processor system version";

pub fn read(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn assert_holds(today: &Value, released: &Value, with_values: bool, place: &str) {
    match (today, released) {
        (Value::Object(today), Value::Object(released)) => {
            for (key, value) in released {
                let ours = today.get(key).unwrap_or_else(|| panic!("{place}: the key {key} is gone"));
                let varies = VARYING.split(' ').any(|varying| varying == key);
                assert_holds(ours, value, with_values && !varies, &format!("{place} .{key}"));
            }
        }
        (Value::Array(today), Value::Array(released)) => {
            let is_whole = if with_values {
                today.len() == released.len()
            } else {
                today.is_empty() == released.is_empty()
            };
            assert!(is_whole, "{place}: {} items, where there were {}", today.len(), released.len());
            today
                .iter()
                .zip(released)
                .for_each(|(ours, theirs)| assert_holds(ours, theirs, with_values, place));
        }
        (Value::Number(ours), Value::Number(theirs)) => {
            let holds = !with_values || is_near(ours.as_f64().unwrap(), theirs.as_f64().unwrap());
            assert!(holds && ours.is_f64() == theirs.is_f64(), "{place}: {ours}, where it was {theirs}");
        }
        _ if with_values => assert_eq!(today, released, "{place}"),
        // What a machine does not tell is null.
        (Value::Null, _) | (_, Value::Null) => {}
        _ => assert_eq!(discriminant(today), discriminant(released), "{place}"),
    }
}
