//! A witness on loopback, written from C2SP tlog-witness, that can also misbehave.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair, ML_DSA_44_SIGNING, PqdsaKeyPair};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest, Sha256};
use tlog_tiles::Hash;

pub const PLAIN: u8 = 1;
pub const ED25519: u8 = 4;
pub const ML_DSA: u8 = 6;

/// 2026-01-01, at midnight.
pub const TIME: u64 = 1_767_225_600;

#[derive(Clone)]
pub struct Key {
    pub name: String,
    pub kind: u8,
    seed: [u8; 32],
}

impl Key {
    pub fn new(name: &str, kind: u8) -> Self {
        Self {
            name: format!("{name}.example"),
            kind,
            seed: Sha256::digest(name).into(),
        }
    }

    fn ed25519(&self) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&self.seed).unwrap()
    }

    fn ml_dsa(&self) -> PqdsaKeyPair {
        PqdsaKeyPair::from_seed(&ML_DSA_44_SIGNING, &self.seed).unwrap()
    }

    fn tagged(&self) -> Vec<u8> {
        match self.kind {
            ML_DSA => [&[self.kind], self.ml_dsa().public_key().as_ref()].concat(),
            _ => [&[self.kind], self.ed25519().public_key().as_ref()].concat(),
        }
    }

    fn id(&self) -> Vec<u8> {
        Sha256::digest([self.name.as_bytes(), b"\n", &self.tagged()].concat())[..4].to_vec()
    }

    pub fn verifier(&self) -> String {
        let (id, key) = (faster_hex::hex_string(&self.id()), self.tagged());
        format!("{}+{id}+{}", self.name, BASE64_STANDARD.encode(key))
    }

    pub fn private(&self) -> String {
        let key = BASE64_STANDARD.encode([&[self.kind], &self.seed[..]].concat());
        let id = faster_hex::hex_string(&self.id());
        format!("PRIVATE+KEY+{}+{id}+{key}", self.name)
    }

    /// The signature line for the first three lines of `checkpoint`.
    pub fn cosign(&self, checkpoint: &str, time: u64) -> String {
        let (origin, size, root) = head(checkpoint);
        let body = format!("{origin}\n{size}\n{root}\n");
        let mut bytes = self.id();
        bytes.extend(
            (self.kind != PLAIN)
                .then_some(time.to_be_bytes())
                .into_iter()
                .flatten(),
        );
        match self.kind {
            PLAIN => bytes.extend(self.ed25519().sign(body.as_bytes()).as_ref()),
            ED25519 => {
                let message = format!("cosignature/v1\ntime {time}\n{body}");
                bytes.extend(self.ed25519().sign(message.as_bytes()).as_ref());
            }
            _ => {
                let mut message = b"subtree/v1\n\0".to_vec();
                message.push(self.name.len() as u8);
                message.extend(self.name.bytes().chain(time.to_be_bytes()));
                message.push(origin.len() as u8);
                message.extend(
                    origin
                        .bytes()
                        .chain([0; 8])
                        .chain(size.to_be_bytes())
                        .chain(root.0),
                );
                let mut signature = [0; 2420];
                self.ml_dsa().sign(&message, &mut signature).unwrap();
                bytes.extend(signature);
            }
        }
        format!("— {} {}\n", self.name, BASE64_STANDARD.encode(bytes))
    }
}

fn head(checkpoint: &str) -> (&str, u64, Hash) {
    let lines = Vec::from_iter(checkpoint.lines());
    let root = Hash::parse_hash(lines[2]).unwrap();
    (lines[0], lines[1].parse().unwrap(), root)
}

#[derive(Default)]
pub struct State {
    pub seen: Option<(u64, Hash)>,
    /// Replies to give before it behaves. Status 0 is silence.
    pub script: VecDeque<(u16, String)>,
    pub requests: usize,
    /// Whether it answers another root of the same size with 409.
    pub is_early: bool,
}

pub struct StandIn {
    pub name: String,
    pub key: Key,
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start(name: &str, kind: u8) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/prefix", listener.local_addr().unwrap());
        let (key, state) = (Key::new(name, kind), Arc::<Mutex<State>>::default());
        let (its_key, its_state) = (key.clone(), state.clone());
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for stream in listener.incoming().flatten() {
                let Some(body) = request(&stream) else {
                    continue;
                };
                match its_state.lock().unwrap().answer(&its_key, &body) {
                    (0, _) => silent.push(stream),
                    (status, body) => {
                        let head = format!("content-length: {}\r\nconnection: close", body.len());
                        let _ = write!(&stream, "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}");
                    }
                }
            }
        });
        let name = name.to_owned();
        Self {
            name,
            key,
            url,
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn size(&self) -> u64 {
        self.state().seen.map_or(0, |it| it.0)
    }

    pub fn will_say(&self, status: u16, body: &str) {
        self.state().script.push_back((status, body.to_owned()));
    }

    pub fn line(&self) -> String {
        format!(
            "witness {} {} {}\n",
            self.name,
            self.key.verifier(),
            self.url
        )
    }
}

fn request(stream: &TcpStream) -> Option<String> {
    let mut reader = BufReader::new(stream);
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    assert_eq!(head.first()?, "POST /prefix/add-checkpoint HTTP/1.1");
    let length = head
        .iter()
        .find_map(|it| it.strip_prefix("content-length: "))?;
    std::io::read_to_string(reader.take(length.parse().ok()?)).ok()
}

impl State {
    fn answer(&mut self, key: &Key, request: &str) -> (u16, String) {
        self.requests += 1;
        if let Some(reply) = self.script.pop_front() {
            return reply;
        }
        let (top, checkpoint) = request.split_once("\n\n").unwrap();
        let mut lines = top.lines();
        let old: u64 = lines
            .next()
            .unwrap()
            .strip_prefix("old ")
            .unwrap()
            .parse()
            .unwrap();
        let proof = Vec::from_iter(lines.map(|line| Hash::parse_hash(line).unwrap()));
        let (_, size, root) = head(checkpoint);
        let seen = self.seen.map_or(0, |it| it.0);
        let is_consistent = match self.seen {
            None => proof.is_empty(),
            Some((_, known)) => tlog_tiles::check_tree(&proof, size, root, old, known).is_ok(),
        };
        if old > size {
            (400, String::new())
        } else if old != seen || self.is_early && old == size && !is_consistent {
            (409, format!("{seen}\n"))
        } else if !is_consistent {
            (422, String::new())
        } else {
            self.seen = Some((size, root));
            // A line from a key that the policy lacks must do no harm.
            let other = Key::new("stranger", ED25519).cosign(checkpoint, TIME);
            (200, other + &key.cosign(checkpoint, TIME))
        }
    }
}
