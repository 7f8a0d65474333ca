# What the server is asked about when sources.yaml audits it. Given sources.yaml
# itself, the server would have to start itself again.
version: 1

objects:
  sample:
    description: Two copies that cannot be read

sources:
  - name: producer
    object: sample
    kind: unreachable_placeholder
    config: {reason: only a sample, output_schema: {id: int}}
  - name: consumer
    object: sample
    kind: unreachable_placeholder
    config: {reason: only a sample, input_schema: {id: int}}
