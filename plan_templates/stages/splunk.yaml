    preset: splunk
    url: https://splunk.example:8088
    api_key_env: SPLUNK_COLLECTOR_TOKEN
    index: huntproof            # make it first, for the test alone
{%- if is_watched %}
    management: {url: "https://splunk.example:8089", api_key_env: SPLUNK_LOGIN}
{%- endif %}
