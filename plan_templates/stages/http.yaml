    preset: http                # any collector that takes JSON lines
    url: https://collector.example/events
    # api_key_env: COLLECTOR_KEY
