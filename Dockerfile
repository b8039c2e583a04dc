# This image is not built by the project's CI, which has no container engine.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path crates/citewell --root /out && /out/bin/citewell download /out/models

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl tesseract-ocr tesseract-ocr-eng tesseract-ocr-spa \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system citewell && install -d -o citewell /data
COPY --from=build /out/bin/citewell /usr/local/bin/
COPY --from=build /out/models /models
ENV CITEWELL_LISTEN=0.0.0.0:8080 CITEWELL_DATA_DIR=/data CITEWELL_MODEL_DIR=/models
USER citewell
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD curl --fail --silent http://127.0.0.1:8080/readyz
ENTRYPOINT ["citewell"]
CMD ["serve"]
