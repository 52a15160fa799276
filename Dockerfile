# Any Debian image with Node 20.19 or later will do.
ARG BASE=node:lts-slim

FROM ${BASE} AS build
WORKDIR /opt/mayflydb
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json rolldown.config.mjs lazy-parts.mjs ./
COPY src src
RUN npm run build && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${BASE}
# The user is the official Redis image's, so that its volumes can be reused. redis-tools brings redis-cli.
RUN groupadd --system --gid 999 redis \
 && useradd --system --uid 999 --gid redis --home-dir /data redis \
 && install --directory --owner redis --group redis /data \
 && apt-get update \
 && apt-get install --yes --no-install-recommends redis-tools \
 && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt/mayflydb/node_modules /opt/mayflydb/node_modules
COPY --from=build /opt/mayflydb/dist /opt/mayflydb/dist
COPY package.json LICENSE /opt/mayflydb/
COPY bin /opt/mayflydb/bin
COPY docker/base.conf /etc/mayflydb/
COPY docker/docker-entrypoint.sh docker/mayflydb-healthcheck /usr/local/bin/
RUN chmod 755 /opt/mayflydb/bin/mayflydb.js /usr/local/bin/docker-entrypoint.sh /usr/local/bin/mayflydb-healthcheck \
 && ln -s /opt/mayflydb/bin/mayflydb.js /usr/local/bin/mayflydb \
 && ln -s mayflydb /usr/local/bin/redis-server \
 && ln -s docker-entrypoint.sh /usr/local/bin/valkey-server \
 && ln -s /usr/local/bin/docker-entrypoint.sh /entrypoint.sh \
 && ln -s /usr/bin/redis-cli /usr/local/bin/valkey-cli
# From Node 22.14 on, SIGUSR1 can be kept from opening the inspector even while Node starts.
RUN if node --disable-sigusr1 --version >/dev/null 2>&1; then \
      sed -i '1s|env node|env -S node --disable-sigusr1|' /opt/mayflydb/bin/mayflydb.js; \
    fi

ENV MAYFLY_BASE_CONFIG=/etc/mayflydb/base.conf MAYFLY_IMAGE_ROOT=/
VOLUME /data
WORKDIR /data
EXPOSE 6379
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s CMD ["mayflydb-healthcheck"]
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["mayflydb"]
