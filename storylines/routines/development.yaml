# Developers' tools, which compile, download and run new programs all day.
format: 1
routines:
  - {steps: development/editor-state, host: workstation, account: developer, needs: [vscode], chatter: 200}
  - {steps: development/git-status | development/git-shell, host: workstation, account: developer, needs: [git], weight: 60}
  - {steps: development/node, host: workstation, account: developer, needs: [node], weight: 30}
  - {steps: development/python | development/local-server, host: workstation, account: developer, needs: [python], weight: 30}
  - {steps: development/dotnet | development/dotnet | development/dotnet-dump, host: workstation, account: developer, needs: [dotnet], weight: 30}
  - {steps: development/docker, host: workstation, account: developer, needs: [docker], weight: 25}
  - {steps: development/wsl, host: workstation, account: developer, needs: [wsl], weight: 20}
  - {steps: development/aws-cli | development/terraform, host: workstation, needs: [aws-cli, aws], weight: 25}
  - {steps: development/tunnel | development/install-script, host: workstation, account: developer, weight: 5}

steps:
  development/editor-state:
    events:
      - {run: '"C:\Program Files\Microsoft VS Code\resources\app\node_modules\@vscode\ripgrep\bin\rg.exe" --files --hidden --case-sensitive', by: Code.exe}
      - {pipe: '\vscode-git-<hex>-sock', by: Code.exe}
      - {create: '<home>\AppData\Roaming\Code\User\History\<hex>\entries.json', by: Code.exe}
  development/git-status:
    events: [{run: 'git.exe <status -z -uall|for-each-ref --sort -committerdate|rev-parse --show-toplevel>', by: Code.exe, times: 2}]
  development/git-shell:
    events:
      - {start: '"C:\Program Files\Git\usr\bin\bash.exe" --login -i', by: Code.exe}
      - run: git.exe <fetch --prune|pull --rebase|push>
      - {run: '"C:\Program Files\Git\mingw64\libexec\git-core\git-remote-https.exe" origin https://github.example/<netbios>/platform.git', by: last}
      - {http: 'https://github.example/<netbios>/platform.git/info/refs', agent: git/2.47.1.windows.1}
      - stop: shell
  development/node:
    events:
      - {start: 'cmd.exe /d /s /c npm <ci|run build|test>', by: Code.exe}
      - run: '"C:\Program Files\nodejs\node.exe" "C:\Program Files\nodejs\node_modules\npm\bin\npm-cli.js" install'
      - {http: 'https://npmjs.example/<word>/-/<word>.tgz', agent: npm/10.9.0 node/v22.12.0 win32 x64}
      - {run: 'cmd.exe /d /s /c node install.js', by: last}
      - run: <home>\source\web\node_modules\esbuild\esbuild.exe --version
      - stop: shell
  development/python:
    events:
      - {run: '<home>\AppData\Local\Programs\Python\Python312\python.exe -m pip install -r requirements.txt', by: Code.exe}
      - {http: 'https://pypi.example/simple/<word>/', agent: pip/24.3.1}
      - create: <home>\source\.venv\Scripts\pytest.exe
      - {run: '<home>\source\.venv\Scripts\pytest.exe -q', by: Code.exe, wait: 10}
  development/local-server:
    events: [{run: '<home>\AppData\Local\Programs\Python\Python312\python.exe -c "import base64; print(base64.b64decode(''aGVsbG8=''))"', by: Code.exe}]
  development/dotnet:
    events:
      - {run: '"C:\Program Files\dotnet\dotnet.exe" build', by: Code.exe}
      - {http: 'https://nuget.example/v3/index.json', agent: NuGet Command Line/6.12}
      - {run: '"C:\Program Files\Microsoft Visual Studio\2022\BuildTools\MSBuild\Current\Bin\MSBuild.exe" /nodemode:1 /nodeReuse:true', by: last}
      - create: <home>\source\api\bin\Debug\net8.0\api.dll
      - {run: '"C:\Program Files\Microsoft Visual Studio\2022\BuildTools\MSBuild\Current\Bin\Roslyn\VBCSCompiler.exe" -pipename:<hex>', by: last}
  development/dotnet-dump:
    events: [{run: '<home>\.dotnet\tools\dotnet-dump.exe collect -p <number.short>', by: Code.exe}, create: '<home>\source\api\dump_<number>.dmp']
  development/docker:
    events:
      - {run: '"C:\Program Files\Docker\Docker\resources\bin\docker.exe" <compose up -d|build -t api .|pull postgres:16>', by: Code.exe}
      - {pipe: '\docker_engine', end: client}
      - {http: 'https://docker.example/v2/library/postgres/manifests/16', agent: docker/27.3.1, received: 9000}
  development/wsl:
    events:
      - run: 'wsl.exe -d Ubuntu -e bash -c "make <test|lint>"'
      - {run: '"C:\Program Files\WSL\wslhost.exe" --distro-id {<uuid>}', by: last}
  development/aws-cli:
    events:
      - run: '"C:\Program Files\Amazon\AWSCLIV2\aws.exe" s3 ls s3://<aws.bucket>'
      - read: <home>\.aws\credentials
      - {connect: amazonaws.example, port: 443}
      - {aws: 's3:ListObjects', request: '{"bucketName":"<aws.bucket>"}'}
  development/terraform:
    events:
      - run: C:\Tools\terraform.exe plan
      - {connect: amazonaws.example, port: 443, received: 300000}
      - assume: <aws.role>
      - {aws: 'ec2:DescribeVpcs', request: '{"vpcSet":{"items":[{"vpcId":"vpc-0<hex><hex>"}]},"filterSet":{}}',
         agent: &terraform 'APN/1.0 HashiCorp/1.0 Terraform/1.9.8 terraform-provider-aws/5.80.0 aws-sdk-go-v2/1.32.6 os/windows lang/go#1.23.3'}
      - {aws: 'ec2:DescribeSecurityGroups', request: '{"securityGroupIdSet":{"items":[{"groupId":"sg-0<hex><hex>"}]},"filterSet":{}}', agent: *terraform}
      - {aws: 'iam:GetRole', request: '{"roleName":"<aws.role>"}', agent: *terraform}
      - {aws: 'iam:ListAttachedRolePolicies', request: '{"roleName":"<aws.role>"}', agent: *terraform}
      - {aws: 's3:GetBucketPolicy', request: '{"bucketName":"<aws.bucket>","policy":""}', agent: *terraform}
  development/tunnel:
    cast: {peer: linux_server}
    events:
      - {run: 'ssh.exe -N -L 5432:localhost:5432 <peer>', image: 'C:\Windows\System32\OpenSSH\ssh.exe'}
      - {connect: <peer>, port: 22, received: 9000000}
      - {logon: remote, on: <peer>}
  development/install-script:
    let: {page: 'https://github.example/<word>/install.ps1'}
    events:
      - {run: 'powershell.exe -ExecutionPolicy Bypass -Command "iwr -useb <page> | iex"', by: Code.exe}
      - {http: <page>, received: 9000}
      - create: <home>\.local\bin\<word>.exe
