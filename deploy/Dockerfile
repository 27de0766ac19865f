# Build from the top of the repository: docker build -f deploy/Dockerfile -t varscope:0.2.0 .
FROM rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /src
COPY . .
RUN cargo build --profile dist --locked --bin varscope

FROM scratch
COPY --from=build /src/target/dist/varscope /varscope
USER 65532:65532
ENTRYPOINT ["/varscope"]
