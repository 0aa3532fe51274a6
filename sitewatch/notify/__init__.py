"""From a stored event to a delivered message.

delivery.py puts a run's events in the outbox, for the targets.py that want them. dispatch.py takes
them out, has message.py word them, and sends them with service.py or, to a webhook, transport.py.

conditions.py tests an event's values, and a new page's text from page_texts.py. own_wording.py
writes a route's templates: sandbox.py renders them, and escaping.py puts the values in.
"""
