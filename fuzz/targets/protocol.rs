//! Reads what the other side of a replay's channel might send. The input's first byte says which side, and whether the
//! rest is the whole stream or one message.
#![no_main]

use framelens_query::protocol::{Channel, Response};
use framelens_query::{Reply, Request};

const GREETING: &[u8] = b"FLREPLAY\x01\0\0\0";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((form, bytes)) = input.split_first() else { return };
    let lengths = [bytes.len() as u32, 0].map(u32::to_le_bytes).concat();
    let stream = [GREETING, if form & 2 == 0 { &lengths } else { &[] }, bytes].concat();
    let mut channel = Channel::open(stream.as_slice(), std::io::sink()).expect("the greeting is right");
    if form & 1 == 0 {
        let _ = channel.serve(|request, replies| {
            let json = serde_json::to_vec(&request).expect("a request that was read can be written");
            let _ = serde_json::from_slice::<Request>(&json);
            replies.send(Reply::FrameDone(1), &json)
        });
    } else {
        while let Ok((response, _)) = channel.receive::<Response>() {
            serde_json::to_vec(&response).expect("a response that was read can be written");
        }
    }
});
