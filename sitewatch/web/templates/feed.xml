<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>sitewatch{{ ": " ~ request.args.site | xml_text if request.args.get("site") }}</title>
  <id>{{ here(_external=true) }}</id>
  <link rel="self" href="{{ here(_external=true) }}"/>
  <link href="{{ link_to('.events', _external=true) }}"/>
  <updated>{{ updated }}</updated>
  <author><name>sitewatch</name></author>
  {% for event in listed %}
  <entry>
    <id>urn:sitewatch:event:{{ event.id }}</id>
    <title>{{ (event.site ~ ": " ~ event | headline(80)) | xml_text }}</title>
    <link href="{{ url_for('inbox.event', event_id=event.id, _external=true) }}"/>
    <updated>{{ event.observed_at }}</updated>
    <category term="{{ event.layer }}"/>
    <category term="{{ event.kind }}"/>
    <content type="text">{{ event | headline(2000) | xml_text }}
{{ event.source_url | xml_text }}, {{ event | when }}{{ ("\nMuted: " ~ event.muted) | xml_text if event.muted }}</content>
  </entry>
  {% endfor %}
</feed>
