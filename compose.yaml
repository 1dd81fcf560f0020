services:
  deskmate:
    build: .
    env_file: .env
    environment:
      DESKMATE_HOME: /data
      DESKMATE_HEALTH_PORT: "9464"
    volumes:
      - data:/data
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/health')"]
      interval: 1m
      start_period: 1m

volumes:
  data:
