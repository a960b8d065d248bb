FROM node:26-trixie AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
COPY src src
COPY workers workers
COPY charts charts
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:26-trixie-slim
# The bundled fonts cover Latin, Cyrillic, Chinese and emoji. These let charts draw most other scripts.
RUN apt-get update \
  && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /var/lib/footnote
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/src/platforms/console/page src/platforms/console/page
COPY manifest manifest

ENV NODE_ENV=production FOOTNOTE_HOME=/var/lib/footnote PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "/app/dist/src/cli/main.js"]
CMD ["serve"]
