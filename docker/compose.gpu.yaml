# The workers on an NVIDIA GPU: docker compose -f compose.yaml -f compose.gpu.yaml up --build

x-gpu: &gpu
  build: {target: cuda}
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  infer: *gpu
  slow: *gpu
  jobs: *gpu
