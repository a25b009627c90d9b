# Not yet run: no container engine was at hand. It installs the same tarball that CI tries.
# From the top of a checkout: docker build --file deploy/Dockerfile .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
RUN --mount=from=build,source=/tmp,target=/built \
    npm install --global /built/landfall-*.tgz && npm cache clean --force
USER node
WORKDIR /home/node
# Made here, so that a new volume belongs to this user.
RUN mkdir -m 700 files
VOLUME /home/node/files
ENV HOST=0.0.0.0 PORT=3000 LANDFALL_WEBHOOK_PORT=3001 LANDFALL_FILES=/home/node/files
EXPOSE 3000 3001
HEALTHCHECK --start-period=30s \
  CMD node -e "fetch('http://127.0.0.1:' + process.env.PORT + '/api/health').then((r) => process.exit(r.ok ? 0 : 1))"
ENTRYPOINT ["landfall"]
CMD ["start"]
