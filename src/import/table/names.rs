//! What a column's name says of when it was filled. A name is known only if every word of it is.
//!
//! The words are English, and the usual ones of German, French, Spanish, Portuguese, Italian, Dutch, the Nordic
//! languages, Polish, Czech, Turkish, Russian, Japanese, Chinese and Korean. They are matched without spaces or
//! punctuation, so `Rechnername`, `host.name` and `HostName` need no splitting.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::input::table::without_zone;
use crate::base::text::{pattern, squash};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// What the detector says has happened: a title, a rule's name or a description.
    Text,
    /// When the alert fired, or its events took place.
    Time,
    /// A time that may as well be that of the record's last change.
    SomeTime,
    /// Its severity, or a host, account, process or the like.
    Detail,
    /// Written during or after triage.
    Afterwards,
    Unknown,
}

/// What the record is called, and the words that join others. A case or a ticket may be opened only on escalation.
const RECORD: &str = "alerts?|alarm|incident|event|notable|offense|finding|kibana|signal|\
    vorfalls?|ereignis|alerte|[ée]v[ée]nement|alerta|incidente|evento|avviso|allarme|melding|larm|h[äa]lytyksen|alertu|\
    zdarzenia|uyar[ıi]|olay|инцидента|события|оповещения|アラート|インシデント|告警|警报|警報|事件|경보|알림|\
    of|the|de[lrs]?|d|du|d[aio]|dell|l[ae]?|van|の";

const NAME: &str =
    "name|display|anzeige|nom|nombre|nome|naam|namn|navn|nimi|nazwa|n[áa]zev|ad[ıi]|название|имя|名|名称|名前|이름|명";

const TEXT: &str = "title|description|rules?|signature|detection|subject|message|(?:alert|alarm)type|searchname|usecase|\
    threat(?:name|details)|(?:short|kurz)(?:description|beschreibung)|\
    titel|beschreibung|regel|betreff|meldungs?|warnungs?|bezeichnung|titre|intitul[ée]|r[èe]gle|objet|t[íi]tulo|descripci[óo]n|\
    regla|asunto|descri[çc][ãa]o|regra|titolo|descrizione|regola|oggetto|(?:om|be)schrijving|onderwerp|rubrik|tittel|\
    beskrivning|beskrivelse|otsikko|kuvaus|tytu[łl]|opis|regu[łl]a|popis|pravidlo|ba[şs]l[ıi]k|a[çc][ıi]klama|kural|\
    заголовок|описание|правило|タイトル|件名|説明|ルール|标题|標題|描述|规则|規則|제목|설명|규칙";

const START: &str = "created?|creation|timestamp|start(?:ed)?|first(?:seen|activity|event|observed)?|detect(?:ed|ion)|\
    (?:reported|identifying)time|opened|raised|occurred|fired|triggered|(?:alert|event|original)(?:time|date)|\
    erstell(?:t|ungs?)|erkannt|zeitstempel|beginn|cr[ée]{2}e?|cr[ée]ation|horodatage|d[ée]tection|cread[oa]|creaci[óo]n|\
    detecci[óo]n|criad[oa]|cria[çc][ãa]o|creat[oa]|creazione|aangemaakt|skapad|opprettet|oprettet|luotu|utworz(?:ono|enia)|\
    vytvo[řr]eno|olu[şs]tur(?:ul)?ma|создан(?:о|ия)?|作成|発生|検知|创建|建立|发生|생성|발생";

const TIME: &str = "time|date|when|ts|generated|zeit(?:punkt)?|uhrzeit|datum|heure|fecha|hora|data|ora|tijd(?:stip)?|tid|\
    aika|czas|[čc]as|tarihi?|zaman[ıi]?|дата|время|日時|時刻|日付|时间|時間|日期|시간|일시";

const DETAIL: &str = "severity|riskscore|tactics?|techniques?|mitre|product|provider|vendor|sensor|\
    hosts?|computer|devices?|machine|endpoints?|workstation|server|assets?|(?:compromised)?entit(?:y|ies)|agent(?:name|id)|riskobject|\
    users?|accounts?|upn|sender|recipients?|e?mail|mailbox|\
    process|image|commandline|command|cmd(?:line)?|executable|files?|folder|path|hash(?:es)?|sha1|sha256|md5|registry|\
    source|src|destination|de?st|ips?|ipv[46]|port|protocol|domain|ur[li]|dns|fqdn|country|city|location|app(?:lication)?|\
    event(?:id|code|action|category|outcome)|logontype|\
    fulllog|raw(?:log|data)?|payload|(?:bytes|packets)(?:in|out|sent|received)?|useragent|http(?:method|referr?er)|\
    rule(?:level|id|groups)|policyname|detect(?:ing|ion)engine|securitydomain|logsources?|ioc(?:value|type)|\
    signer|department|resources?|object|target|client|\
    schwere(?:grad)?|rechner|ger[äa]t|benutzer|nutzer|konto|prozess|befehl(?:szeile)?|datei|pfad|quelle?|ziel|absender|\
    gravit[ée]|s[ée]v[ée]rit[ée]|h[ôo]te|ordinateur|poste|utilisateur|compte|processus|commande|fichier|\
    gravedad|severidade?|equipo|dispositivo|usu[aá]rio|cuenta|proceso|comando|archivo|origen|destino|\
    gravidade|computador|conta|processo|arquivo|origem|gravit[àa]|utente|origine|destinazione|\
    ernst|apparaat|gebruikers?|bestand|bron|allvarlighetsgrad|dator|anv[äa]ndare|bru[kg]er|vakavuus|laite|k[äa]ytt[äa]j[äa]|\
    komputer|u[żz]ytkownik|po[čc][íi]ta[čc]|u[žz]ivatel|cihaz|bilgisayar|kullan[ıi]c[ıi]|\
    критичность|хоста?|узел|компьютера?|пользовател[ья]|процесса?|файла?|источника?|\
    重大度|深刻度|ホスト|端末|ユーザー?|アカウント|プロセス|ファイル|送信元|宛先|严重程度|严重性|主机|主機|用户|账户|进程|文件|\
    심각도|호스트|사용자|계정|프로세스|파일";

/// What is said of a detail, and is nothing alone.
const OF_A_DETAIL: &str = "ids?|sid|pid|address(?:es)?|addr|adresse?|direcci[óo]n|アドレス|地址|адрес|type|level|label|list|\
    (?:grand)?parent(?:details)?|child|remote|local|originating|http|network|initiating|impacted|affected|principal|orig(?:inal)?|annotations|full|args|arguments|\
    os|geo|threat|attc?k|attack|question|query|service|number|additionaldata|ligne";

/// A name with one of `words` in it, and no word but those, the record's and `others`.
fn made_of(words: &str, others: &[&str]) -> Regex {
    let any = [&[words, RECORD], others].concat().join("|");
    Regex::new(&format!("^(?:{any})*(?:{words})(?:{any})*$")).expect("the pattern is valid")
}

static KNOWN: LazyLock<[(Regex, Role); 4]> = LazyLock::new(|| {
    [
        (made_of(&format!("{TEXT}|{NAME}"), &[]), Role::Text),
        (made_of(START, &[TIME, "at|on|am|em|el|il|op|utc|activity"]), Role::Time),
        (made_of(TIME, &["utc"]), Role::SomeTime),
        (made_of(DETAIL, &[OF_A_DETAIL, NAME, TEXT]), Role::Detail),
    ]
});

pub(super) fn role(header: &str) -> Role {
    let name = own_name(header);
    let squashed = squash(&name);
    match (name.as_ref(), squashed.as_str()) {
        // Elastic's detector writes the first, and Splunk's the time.
        (_, "kibanaalertreason" | "signalreason" | "alert" | "alarm") => Role::Text,
        ("_time", _) => Role::Time,
        // Falcon's sensor writes these.
        (_, "objective" | "scenario" | "patterndispositiondescription") => Role::Detail,
        // Wazuh and Winlogbeat pass on a Windows event's own fields.
        _ if pattern!(r"^(?:win\.(?:eventdata|system)|winlog\.event_data)\.").is_match(&name) => Role::Detail,
        _ => match KNOWN.iter().find(|(names, _)| names.is_match(&squashed)) {
            Some((_, role)) => *role,
            None if is_written_afterwards(&name) => Role::Afterwards,
            None => Role::Unknown,
        },
    }
}

/// A bare `Name` or `Rule` may as well hold a user or a rule's number.
pub(super) fn is_surely_a_title(header: &str) -> bool {
    let bare = pattern!(&format!(
        "^(?:(?:{NAME})+|rules?|regel|r[èe]gle|reg[lr]a|regola|regu[łl]a|pravidlo|kural|правило|ルール|规则|規則|규칙)$"
    ));
    role(header) == Role::Text && !bare.is_match(&squash(&own_name(header)))
}

/// Jira's title and TheHive's closing note are both a `Summary`.
pub(super) fn may_be_a_title(header: &str) -> bool {
    let summary = pattern!(
        "summary|synopsis|headline|^details$|zusammenfassung|r[ée]sum[ée]|resumo|riepilogo|samenvatting|概要|摘要|요약"
    );
    is_surely_a_title(header) || summary.is_match(&squash(header))
}

/// Whether it holds an analyst's own words or name, and so is no copy of the evidence.
pub(super) fn is_an_analysts_own(header: &str) -> bool {
    pattern!(
        "comment|note|remark|rationale|justification|conclusion|reason|cause|resolution|feedback|assign|analyst|by$"
    )
    .is_match(&squash(header))
}

/// Without what an API or Jira puts around a field's name.
fn own_name(header: &str) -> Cow<'_, str> {
    pattern!(r"^(?:(?:_source|properties|result|fields|data)\.)+|^(?i:custom field) \((.*)\)$")
        .replace(without_zone(header), "$1")
}

/// It only spares the user a question, since a name that is not known is withheld too.
fn is_written_afterwards(name: &str) -> bool {
    let anywhere = pattern!(
        "classif|disposition|verdict|determination|resolution|resolved|^clos(?:e|ing|ure)|closed|clos(?:e|ing|ure)(?:reason|note|code|time|date)|\
         comment|remark|rationale|justification|worknote|remediat|conclusion|rootcause|(?:false|true|benign)positive|escalat|owner|assign|analyst|\
         review|triage|tuning|lastmodif|modifiedby|lastupdate|updated|timeto|ticket|actions?taken|containment|investigationstate|feedback|workflow|bookmark|caseids"
    );
    let whole = pattern!(
        "^(?:alert|incident|case|investigation|custom|system)?(?:status|state|notes?|labels?|tags?|findings|tasks|decision|outcome)\
         (?:label|description|group|end)?$|notes$|^(?:is)?(?:fp|tp|malicious|benign)$"
    );
    anywhere.is_match(&squash(name)) || whole.is_match(&squash(name.rsplit('.').next().unwrap_or(name)))
}
