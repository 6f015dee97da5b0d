//! AWS CloudTrail.

use serde_json::{Value, json};

use super::{Sensors, base32};
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::simulator::activity::AwsCall;
use crate::simulate::incident::truth::Table;

const CIPHER: &str = "TLS_AES_128_GCM_SHA256";
const GLOBAL: [&str; 5] = ["iam", "ce", "organizations", "route53", "cloudfront"];
const READING: [&str; 8] = ["Get", "List", "Describe", "Head", "Lookup", "BatchGet", "AssumeRole", "Decrypt"];
const ON_DATA: [&str; 6] = ["GetObject", "PutObject", "DeleteObject", "HeadObject", "ListObjects", "Invoke"];

/// The buckets, objects and roles that a call names.
fn resources(call: &AwsCall<'_>, account: &str) -> String {
    if !["s3", "sts"].contains(&call.service) {
        return String::new();
    }
    let request: Value = serde_json::from_str(call.request).unwrap_or_default();
    let owned = |kind: &str, arn: &str| json!({"accountId": account, "type": kind, "ARN": arn});
    let bucket = request["bucketName"].as_str().map(|name| format!("arn:aws:s3:::{name}"));
    let object = bucket.as_ref().zip(request["key"].as_str()).map(|(bucket, key)| format!("{bucket}/{key}"));
    let named = [
        object.map(|arn| json!({"type": "AWS::S3::Object", "ARN": arn})),
        bucket.map(|arn| owned("AWS::S3::Bucket", &arn)),
        request["roleArn"].as_str().map(|arn| owned("AWS::IAM::Role", arn)),
    ];
    let named = Vec::from_iter(named.into_iter().flatten());
    if named.is_empty() { String::new() } else { Value::from(named).to_string() }
}

impl Sensors<'_> {
    fn additional_data(&self, call: &AwsCall<'_>) -> String {
        let moved =
            |name: &str| if call.name == name && call.error.is_empty() { self.file_size(call.request) } else { 0 };
        match (call.service, call.name) {
            (_, "ConsoleLogin") => {
                // One user in five has not enrolled a second factor.
                let has_factor = !self.world.mark("factor", call.account).is_multiple_of(5);
                let home = "https://console.aws.example/console/home";
                json!({"LoginTo": home, "MobileVersion": "No", "MFAUsed": if has_factor { "Yes" } else { "No" }})
                    .to_string()
            }
            ("s3", _) => json!({
                "SignatureVersion": "SigV4", "CipherSuite": CIPHER, "AuthenticationMethod": "AuthHeader",
                "bytesTransferredIn": moved("PutObject"), "bytesTransferredOut": moved("GetObject"),
            })
            .to_string(),
            _ => String::new(),
        }
    }

    pub(super) fn cloudtrail(&mut self, call: &AwsCall<'_>) {
        let AwsCall { account: user, source, principal, service, name, agent, request, response, error } = *call;
        let (world, mut line) = (self.world, self.line(Table::Cloudtrail));
        let (account, role) = (&world.aws_account, principal.role.as_ref().map(|(role, _)| role));
        // As with keys, these end as those in AWS's documentation do.
        let id = |prefix: &str, name: &str| format!("{prefix}{}EXAMPLE", base32(world.mark(prefix, name), 10));
        let (kind, arn, principal_id) = match role {
            Some(role) => {
                let arn = format!("arn:aws:sts::{account}:assumed-role/{role}/{user}");
                ("AssumedRole", arn, format!("{}:{user}", id("AROA", role)))
            }
            None => ("IAMUser", format!("arn:aws:iam::{account}:user/{user}"), id("AIDA", user)),
        };
        let region = if GLOBAL.contains(&service) { "us-east-1" } else { world.country.aws_region };
        let (is_on_data, is_login) = (ON_DATA.contains(&name), name == "ConsoleLogin");
        let message = match error {
            "AccessDenied" => format!("User: {arn} is not authorized to perform: {service}:{name}"),
            other => other.to_owned(),
        };
        let version = ["1.08", "1.09", "1.10"][service.bytes().map(usize::from).sum::<usize>() % 3];
        let request_id = if service == "s3" { base32(self.random(), 16) } else { self.surface.uuid() };
        put!(
            line, "eventVersion": version, "eventSource": format_args!("{service}.amazonaws.com"), "eventName": name,
            "awsRegion": region, "sourceIPAddress": source, "userAgent": agent, "userIdentity_type": kind,
            "userIdentity_principalId": principal_id, "userIdentity_arn": arn, "userIdentity_accountId": account,
            "userIdentity_accessKeyId": principal.key, "userIdentity_userName": role.is_none().then_some(user),
            "userIdentity_sessionContext_sessionIssuer_type": role.map(|_| "Role"),
            "userIdentity_sessionContext_sessionIssuer_principalId": role.map(|role| id("AROA", role)),
            "userIdentity_sessionContext_sessionIssuer_arn": role.map(|role| format!("arn:aws:iam::{account}:role/{role}")),
            "userIdentity_sessionContext_sessionIssuer_accountId": role.map(|_| account),
            "userIdentity_sessionContext_sessionIssuer_userName": role,
            "userIdentity_sessionContext_attributes_creationDate":
                principal.role.as_ref().map(|(_, since)| format!("{}Z", &timestamp(instant(*since))[..19])),
            "userIdentity_sessionContext_attributes_mfaAuthenticated": role.map(|_| "false"), "requestParameters": request,
            "responseElements": response, "additionalEventData": self.additional_data(call),
            "resources": resources(call, account), "errorCode": error,
            "errorMessage": message, "requestID": request_id, "eventID": self.surface.uuid(),
            "readOnly": READING.iter().any(|verb| name.starts_with(verb)),
            "eventType": if is_login { "AwsConsoleSignIn" } else { "AwsApiCall" }, "managementEvent": !is_on_data,
            "recipientAccountId": account, "eventCategory": if is_on_data { "Data" } else { "Management" },
            "tlsDetails_tlsVersion": "TLSv1.3", "tlsDetails_cipherSuite": CIPHER,
            "tlsDetails_clientProvidedHostHeader": match service {
                "iam" => "iam.amazonaws.com".to_owned(),
                regional => format!("{regional}.{region}.amazonaws.com"),
            },
        );
        self.log(self.part, line);
    }
}
