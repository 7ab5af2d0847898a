# From the root of a clone:
#   docker build -f docker/Dockerfile -t kinesia .
#   docker build -f docker/Dockerfile -t kinesia:cuda --target cuda .

FROM python:3.11-slim-bookworm AS base
# Root owns the code, so the service cannot change it.
RUN useradd --uid 10001 --create-home kinesia \
    && install --directory --owner kinesia --mode 700 /data /cache
ARG EXTRAS=postgres,s3
RUN --mount=target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]"
ENV KINESIA_HOST=0.0.0.0 \
    KINESIA_DATA_DIR=/data \
    KINESIA_CACHE_DIR=/cache \
    PYTHONUNBUFFERED=1
WORKDIR /home/kinesia
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m CMD ["kinesia", "api", "--check"]
ENTRYPOINT ["kinesia"]
CMD ["serve"]

# torch's wheels bring CUDA and cuDNN, and the host's container toolkit brings the driver.
FROM base AS cuda
RUN --mount=target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt "/source[torch]"
ENV KINESIA_DEVICE=cuda
USER 10001

FROM base AS cpu
USER 10001
