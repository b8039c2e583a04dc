use hickory_resolver::proto::op::{Message, ResponseCode};
use hickory_resolver::proto::rr::rdata::A;
use hickory_resolver::proto::rr::{RData, Record, RecordType};
use tokio::net::UdpSocket;

/// Knows `court.test` with and without `www.`, `forbidden.test`, `empty.test`, and `fickle.test`, which is allowed only
/// when it is first looked up.
pub async fn resolver() -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        let (mut buffer, mut fickle) = ([0; 512], 1);
        while let Ok((length, client)) = socket.recv_from(&mut buffer).await {
            let mut reply = Message::from_vec(&buffer[..length]).unwrap().into_response();
            let query = reply.queries[0].clone();
            let last_byte = match (query.name().to_string().to_lowercase().as_str(), query.query_type()) {
                ("court.test." | "www.court.test.", RecordType::A) => Some(1),
                ("forbidden.test.", RecordType::A) => Some(2),
                ("fickle.test.", RecordType::A) => Some(std::mem::replace(&mut fickle, 2)),
                ("court.test." | "www.court.test." | "forbidden.test." | "fickle.test." | "empty.test.", _) => None,
                _ => {
                    reply.metadata.response_code = ResponseCode::NXDomain;
                    None
                }
            };
            reply.answers.extend(
                last_byte.map(|byte| Record::from_rdata(query.name().clone(), 0, RData::A(A::new(127, 0, 0, byte)))),
            );
            socket.send_to(&reply.to_vec().unwrap(), client).await.unwrap();
        }
    });
    address
}
