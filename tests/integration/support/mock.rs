//! A server on loopback that speaks OpenAI's chat completions, and answers as a closure says.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{items, text};

const UNFINISHED: &[u8] = b"HTTP/1.1 200 Mock\r\ncontent-length: 99\r\n\r\n{\"choices\": [";

/// One request, as it arrived.
pub struct Chat {
    /// Counts the server's requests, from 0.
    pub number: usize,
    pub arrived: Instant,
    pub path: String,
    pub authorization: Option<String>,
    /// Null if it is not JSON.
    pub body: Value,
    pub raw: String,
    /// The request's line, and its headers.
    pub head: Vec<String>,
}

impl Chat {
    /// As if this body had arrived.
    pub fn of(body: Value) -> Self {
        let (path, raw, head) = Default::default();
        Self { number: 0, arrived: Instant::now(), path, authorization: None, body, raw, head }
    }

    pub fn header(&self, wanted: &str) -> Option<&str> {
        header(&self.head, wanted)
    }

    pub fn messages(&self) -> Vec<&str> {
        items(&self.body["messages"]).iter().map(|message| text(&message["content"])).collect()
    }

    /// All messages as one text.
    pub fn prompt(&self) -> String {
        self.messages().join("\n")
    }

    pub fn last_message(&self) -> &str {
        self.messages().pop().unwrap()
    }

    pub fn is_probe(&self) -> bool {
        self.raw.contains("onnection test")
    }
}

fn header<'a>(head: &'a [String], wanted: &str) -> Option<&'a str> {
    let mut fields = head.iter().filter_map(|line| line.split_once(": "));
    fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
}

pub enum Response {
    Http {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: String,
    },
    /// Closes the connection with no reply.
    HangUp,
    /// Promises a body, sends its start, and closes the connection.
    CutOff,
    /// Sends nothing until the client gives up.
    Stall,
    /// Sends its headers and the start of a body, and then nothing.
    StallInBody,
}

impl Response {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Http { status, headers: Vec::new(), body: body.to_string() }
    }

    /// The assistant's message in a completion.
    pub fn message(&self) -> Value {
        let Self::Http { body, .. } = self else { panic!("there is no body") };
        serde_json::from_str::<Value>(body).unwrap()["choices"][0]["message"].take()
    }

    /// A completion of 100 tokens in and 10 out.
    pub fn completion(message: Value, finish_reason: &str) -> Self {
        let body = json!({
            "choices": [{"message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        });
        Self::json(200, body)
    }

    pub fn text(content: &str) -> Self {
        Self::completion(json!({"role": "assistant", "content": content}), "stop")
    }

    pub fn answer(value: impl Into<Value>) -> Self {
        Self::text(&json!({"answer": value.into()}).to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({"error": {"message": message}}))
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            headers.push((name, value.to_owned()));
        }
        self
    }
}

/// A port of ours that refuses connections. One open connection keeps other tests from taking it.
pub struct ClosedPort([TcpStream; 2]);

impl ClosedPort {
    pub fn reserve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        Self([listener.accept().unwrap().0, client])
    }

    pub fn url(&self) -> String {
        url_of(self.0[0].local_addr().unwrap())
    }

    pub fn serve(self, handler: impl Fn(&Chat) -> Response + Send + Sync + 'static) -> Mock {
        Mock::listen(self.0[0].local_addr().unwrap(), Box::new(handler))
    }
}

fn url_of(address: SocketAddr) -> String {
    format!("http://{address}/v1")
}

type Handler = Box<dyn Fn(&Chat) -> Response + Send + Sync>;

struct Server {
    handler: Handler,
    chats: Mutex<Vec<Arc<Chat>>>,
    stopped: AtomicBool,
}

pub struct Mock {
    address: SocketAddr,
    server: Arc<Server>,
}

impl Mock {
    /// The handler runs on one thread for each connection.
    pub fn serve(handler: impl Fn(&Chat) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(([127, 0, 0, 1], 0).into(), Box::new(handler))
    }

    fn listen(address: SocketAddr, handler: Handler) -> Self {
        let listener = TcpListener::bind(address).unwrap();
        let server = Arc::new(Server { handler, chats: Mutex::default(), stopped: AtomicBool::new(false) });
        let mock = Self { address: listener.local_addr().unwrap(), server: server.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !server.stopped.load(Ordering::SeqCst)) {
                let server = server.clone();
                // A client that goes away mid-request is no fault here: tests kill it on purpose.
                thread::spawn(move || server.converse(&stream));
            }
        });
        mock
    }

    pub fn url(&self) -> String {
        url_of(self.address)
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests so far, in order of arrival.
    pub fn chats(&self) -> Vec<Arc<Chat>> {
        self.server.chats.lock().clone()
    }

    pub fn calls(&self) -> usize {
        self.server.chats.lock().len()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

impl Server {
    fn converse(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            match (self.handler)(&*self.receive(&mut reader)?) {
                Response::Http { status, headers, body } => {
                    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                    let head = format!("HTTP/1.1 {status} Mock\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
                    stream.write_all((head + &body).as_bytes())?;
                }
                Response::CutOff => return stream.write_all(UNFINISHED),
                Response::StallInBody => {
                    return stream
                        .write_all(UNFINISHED)
                        .and_then(|()| io::copy(&mut reader, &mut io::sink()))
                        .map(drop);
                }
                Response::HangUp => return Ok(()),
                Response::Stall => return io::copy(&mut reader, &mut io::sink()).map(drop),
            }
        }
    }

    fn receive(&self, reader: &mut BufReader<&TcpStream>) -> io::Result<Arc<Chat>> {
        let lines = reader.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let head: Vec<String> = lines.collect::<io::Result<_>>()?;
        let path = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').nth(1).unwrap_or_default().to_owned();
        let mut bytes = vec![0; header(&head, "content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut bytes)?;
        let (body, raw) = (serde_json::from_slice(&bytes).unwrap_or_default(), String::from_utf8(bytes).unwrap());
        let mut chats = self.chats.lock();
        let (number, authorization) = (chats.len(), header(&head, "authorization").map(str::to_owned));
        chats.push(Arc::new(Chat { number, arrived: Instant::now(), path, authorization, body, raw, head }));
        Ok(chats[number].clone())
    }
}
