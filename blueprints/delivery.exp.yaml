name: delivery
description: The help desk on questions about delivery alone.
factory_id: one_topic
factory_init: true
init_config:
  topic: delivery
tags:
  topic: delivery
gates:
  - score >= 0.75
  - errors == 0
